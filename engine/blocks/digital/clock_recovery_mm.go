package digital

import (
	"math"

	"gocuda/engine/blocks/filter"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.clock_recovery_mm",
	Doc: `Takes one sample of each symbol, by the method of Mueller and Müller.

	omega += gain_omega · error
	mu += omega + gain_mu · error

The complex variant has a second output for the error.`,
	Differs: timingDiffers + " A tag goes to the first symbol from its item on; stock's place depends on the sizes of " +
		"its calls. set_verbose prints nothing.",
	Variants: family.Suffixes("cc ff"),
	Params: []family.Param{
		{
			Name: "omega", Type: kernel.F32, Range: &family.Range{Min: 1.0 / maxOutputs, Max: longestSymbol}, Get: "omega",
			Set: "set_omega", Moves: true, Doc: "Inputs for each symbol.",
		},
		{
			Name: "gain_omega", Type: kernel.F32, Range: notNegative, Get: "gain_omega", Set: "set_gain_omega",
			Doc: "The gain from error to omega.",
		},
		{
			Name: "mu", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1}, Get: "mu", Set: "set_mu", Moves: true,
			Doc: "How far the next symbol lies between two inputs.",
		},
		{Name: "gain_mu", Type: kernel.F32, Range: notNegative, Get: "gain_mu", Set: "set_gain_mu", Doc: "The gain from error to mu."},
		{
			Name: "omega_relative_limit", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e3},
			Doc: "The share by which omega may leave the value that was set.",
		},
		{Name: "verbose", Type: family.Bool, Default: false, Hidden: true, Set: "set_verbose"},
		filter.MMSETable,
	},
	Base:    "mmse.Interpolating",
	Example: family.Values{filter.MMSETable.Name: filter.BlankMMSETable, "mu": family.Number(0)},
	Companions: []family.Companion{{
		ID: "digital_clock_recovery_mm_xx", Label: "Clock Recovery MM", Category: family.Deprecated,
		Fields: []family.Field{
			{For: "omega", Default: "samp_per_sym*(1+0.0)"}, {For: "gain_omega", Default: "0.25*0.175*0.175"},
			{For: "mu", Default: "0.5"}, {For: "gain_mu", Default: "0.175"}, {For: "omega_relative_limit", Default: "0.005"},
		},
	}},
	Build: buildClockRecovery,
})

func buildClockRecovery(b *family.Builder) {
	overlap, outputs := int64(1), 1
	if b.In == kernel.CF32 {
		overlap, outputs = 3, 2
	}
	b.History = overlap
	omega, first := b.Float("omega"), filter.MMSETaps-overlap
	// As in stock, a symbol waits for the inputs of the next.
	ahead := int64(math.Ceil(omega))
	timing{
		step: shape.Call(kernels.File("clock_recovery_mm"), mmseBank(b, filter.MMSETable.Name, filter.MMSESteps),
			kernel.Const(filter.MMSESteps), kernel.Float("ahead", float64(ahead)), b.Arg("omega"),
			kernel.Float("limit", omega*b.Float("omega_relative_limit")), b.Arg("gain_omega"), b.Arg("gain_mu")),
		state: append(clock("omega", filter.MMSESteps, b.Float("gain_omega")), history("past", 2)),
		depth: filter.MMSETaps, first: first, behind: ahead, tagDelay: first + ahead, period: omega, setting: "omega", outputs: outputs,
	}.build(b)
}

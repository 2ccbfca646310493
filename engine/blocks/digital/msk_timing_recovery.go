package digital

import (
	"math"
	"slices"

	"gocuda/engine/blocks/filter"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.msk_timing_recovery",
	Doc: `Finds the symbol clock of MSK or GMSK without its carrier. It interpolates a sample z at each half symbol.

	product[k] = Re(z[k]² · conj(z[k−1])²)
	error = product[k] − product[k−1]

Once for each symbol it adds gain · error to mu, its place between two inputs, and gain² / 4 · error to the length of a half
symbol. Further outputs give the error and mu. A time_est tag, above -1 and below 1, restarts the clock that far from its item.`,
	Differs: timingDiffers + " A tag goes to the first symbol from its item on; stock's place depends on the sizes of its " +
		"calls. Stock may step over a time_est tag, and then ignores the others of that call. The twin follows each, but of " +
		"two within a symbol or a filter of each other it may follow only the later.",
	Variants: family.Suffixes("cc"),
	Params: []family.Param{
		{
			Name: "sps", Type: kernel.F32, Range: &family.Range{Min: 1, Max: longestSymbol}, Get: "get_sps", Set: "set_sps", Moves: true,
			Doc: "Inputs for each symbol. As in stock, the getter gives half of that.",
		},
		{
			Name: "gain", Type: kernel.F32, Range: &family.Range{Min: 1e-30, Max: 1e18}, Get: "get_gain", Set: "set_gain",
			Doc: "The gain from error to mu.",
		},
		{
			Name: "limit", Type: kernel.F32, Range: notNegative, Get: "get_limit", Set: "set_limit",
			Doc: "How many inputs the length of a half symbol may leave sps / 2.",
		},
		{Name: "osps", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 2}, Doc: "Outputs for each symbol."},
		{Name: "time_est", Type: kernel.F32, Range: &family.Range{Min: -belowOne, Max: belowOne}, Default: 0.0, Hidden: true},
		filter.MMSETable,
	},
	Base:    "mmse.Interpolating",
	Example: family.Values{filter.MMSETable.Name: filter.BlankMMSETable, "osps": family.Number(1), "time_est": family.Number(0)},
	Companions: []family.Companion{{
		ID: "digital_msk_timing_recovery_cc", Label: "MSK Timing Recovery", Category: family.Deprecated,
		Fields: []family.Field{
			{For: "sps", Label: "Samples per Symbol"}, {For: "limit", Label: "Error Limit"}, {For: "osps", Label: "Output Samples/Symbol"},
		},
		Outputs: floatSockets("err", "mu"),
	}},
	Build: buildMSKTiming,
})

// belowOne is the last float32 before 1.
const belowOne = 1 - 0x1p-24

func buildMSKTiming(b *family.Builder) {
	sps, osps, tagged := b.Float("sps"), b.Int("osps"), b.Changed("time_est")
	b.Report("sps", sps/2)
	b.OnTag("time_est", func(value family.Value) family.Values { return family.Values{"time_est": value} })
	if b.Initial() {
		b.Assign("mu", 0.5)
	}
	if b.ChangedOrInitial("sps") {
		b.Assign("omega", sps/2)
	}
	if tagged {
		b.Assign("tagged", 1)
	} else if b.Context.Restart {
		b.Assign("tagged", 0)
	}

	// An interpolation waits for the tags up to the next one.
	const first = filter.MMSETaps - 1
	ahead := max(int64(math.Ceil(sps/2))-filter.MMSETaps, 0)
	step := shape.Call(kernels.File("msk_timing_recovery"), mmseBank(b, filter.MMSETable.Name, filter.MMSESteps),
		kernel.Const(filter.MMSESteps), kernel.Float("ahead", float64(ahead)), kernel.Float("half_symbol", sps/2),
		b.Arg("gain"), b.Arg("limit"), taggedAt(b, tagged), b.Arg("time_est"))
	step.Defines = kernel.Defines{"OSPS": osps}
	timing{
		step: step,
		state: slices.Concat(clock("omega", filter.MMSESteps, b.Float("gain")*b.Float("gain")/4), variables("odd", "tagged"),
			[]kernel.Variable{{Name: "product", Tolerance: kernel.Ignored}, history("square", 1)}),
		depth: filter.MMSETaps, first: first, behind: ahead, tagDelay: first + ahead, period: sps / float64(osps), setting: "sps", outputs: 3,
	}.build(b)
}

package analog

import (
	"cmp"
	"math"
	"slices"

	"gocuda/engine/blocks/control"
	"gocuda/engine/blocks/general"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = registerPLL("PLL Carrier Regeneration", family.Family{
	Stock: "analog.pll_refout",
	Doc: `Locks to a carrier, and gives a clean copy of it.

	y[n] = exp(j · phase)`,
	Variants: family.Suffixes("cc"),
	Build:    func(b *family.Builder) { b.Output(carrier(b, b.Input(b.In, 1)), 1) },
})

var _ = registerPLL("PLL Frequency Detector", family.Family{
	Stock:    "analog.pll_freqdet",
	Doc:      "Locks to a carrier, and gives its frequency.",
	Variants: family.Suffixes("cf"),
	Build:    func(b *family.Builder) { b.Output(lock(b, b.Input(b.In, 1), "freq"), 1) },
})

var _ = registerPLL("PLL Carrier Tracking", family.Family{
	Stock: "analog.pll_carriertracking",
	Doc: `Locks to a carrier, and takes it off.

	y[n] = x[n] · exp(−j · phase);  level += alpha · (Re y[n] − level)

It is locked while |level| exceeds the lock threshold. Otherwise its squelch, if enabled, mutes it.`,
	Differs:  " It does not spoil the level.",
	Variants: family.Suffixes("cc"),
	Params: []family.Param{
		{Name: "squelch", Type: family.Bool, Default: false, Hidden: true},
		{Name: "lock_threshold", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		{
			Name: "locked", Type: family.Bool, Default: false, Hidden: true, Get: "lock_detector", Moves: true, Doc: "Whether it is locked.",
		},
	},
	Base:    "carrier.CarrierTracking",
	Methods: []string{"squelch_enable(enable)", "set_lock_threshold(threshold)"},
	Build: func(b *family.Builder) {
		x, threshold := b.Input(b.In, 1), b.Float("lock_threshold")
		y := b.Apply(shape.MultiplyConjugate(), b.Out, x, carrier(b, x))
		level := b.Apply(shape.Map{File: kernels.File("in_phase")}, kernel.F32, y)
		level = b.Apply(shape.OnePole(kernel.F32, b.Float("alpha"), 1), kernel.F32, level)
		gaugeSmoothed(b, "locked", level, func(level float64) bool { return math.Abs(level) > threshold })
		squelch := shape.Call(kernels.File("lock_squelch"), b.Arg("lock_threshold"), b.Arg("squelch"))
		b.Output(b.Apply(shape.Map(squelch), b.Out, y, level), 1)
	},
})

// registerPLL adds what all three PLLs have to a family, and registers it.
func registerPLL(label string, f family.Family) *family.Family {
	f.Doc += control.Doc + " The error is arg(x[n]) − phase, within ±π."
	f.Differs = control.Differs + " A sample that is NaN has the argument 0." + f.Differs
	f.Params = slices.Concat([]family.Param{control.Bandwidth}, control.Limits(), control.Params(), f.Params)
	f.Base, f.Methods = cmp.Or(f.Base, control.Base), append(f.Methods, control.Methods...)
	f.Companions = []family.Companion{{
		ID: "analog_" + f.Name() + f.Variants[0].Suffix, Label: label, Category: family.Synchronizers,
		Fields: []family.Field{
			{For: "loop_bw", ID: "w", Label: "Loop Bandwidth"},
			{For: "max_freq", Label: "Max Phase/sample"}, {For: "min_freq", Label: "Min Phase/sample"},
		},
	}}
	return family.Register(f)
}

// lock runs the PLL on the phase of x. It returns one state variable, "phase" or "freq", as it is before each step.
func lock(b *family.Builder, x family.Stream, shown string) family.Stream {
	control.DeriveGains(b, "loop_bw")
	state, gains := control.Loop(b, 1)
	step := shape.Call(kernels.File("pll"), gains)
	step.Defines = kernel.Defines{"SHOWN": shown}
	angles := b.Apply(general.ComplexToArg, kernel.F32, x)
	return b.Feedback(shape.Feedback{Func: step, Shared: []kernel.File{control.File}, State: state}, kernel.F32, angles)
}

func carrier(b *family.Builder, x family.Stream) family.Stream {
	return b.Apply(shape.Map{File: control.Phasor}, kernel.CF32, lock(b, x, "phase"))
}

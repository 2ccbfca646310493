package analog

import (
	"math"
	"slices"

	"gocuda/engine/blocks/control"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	pllDoc     = control.Doc + " The error is arg(x[n]) − phase, within ±π."
	pllDiffers = control.Differs + " A sample that is NaN has the argument 0."
)

func pllParams(more ...family.Param) []family.Param {
	return slices.Concat([]family.Param{control.Bandwidth}, control.Limits(), control.Params(), more)
}

func pllCompanion(id, label string) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.Synchronizers,
		Fields: []family.Field{
			{For: "loop_bw", ID: "w", Label: "Loop Bandwidth"},
			{For: "max_freq", Label: "Max Phase/sample"}, {For: "min_freq", Label: "Min Phase/sample"},
		},
	}}
}

var _ = family.Register(family.Family{
	Stock: "analog.pll_refout",
	Doc: `Locks to a carrier, and gives a clean copy of it.

	y[n] = exp(j · phase)` + pllDoc,
	Differs:    pllDiffers,
	Variants:   family.Suffixes("cc"),
	Params:     pllParams(),
	Base:       control.Base,
	Methods:    control.Methods,
	Companions: pllCompanion("analog_pll_refout_cc", "PLL Carrier Regeneration"),
	Build:      func(b *family.Builder) { b.Output(carrier(b, b.Input(b.In, 1)), 1) },
})

var _ = family.Register(family.Family{
	Stock:      "analog.pll_freqdet",
	Doc:        "Locks to a carrier, and gives its frequency." + pllDoc,
	Differs:    pllDiffers,
	Variants:   family.Suffixes("cf"),
	Params:     pllParams(),
	Base:       control.Base,
	Methods:    control.Methods,
	Companions: pllCompanion("analog_pll_freqdet_cf", "PLL Frequency Detector"),
	Build:      func(b *family.Builder) { b.Output(lock(b, b.Input(b.In, 1), "freq"), 1) },
})

var _ = family.Register(family.Family{
	Stock: "analog.pll_carriertracking",
	Doc: `Locks to a carrier, and takes it off.

	y[n] = x[n] · exp(−j · phase);  level += alpha · (Re y[n] − level)

It is locked while |level| exceeds the lock threshold. Otherwise its squelch, if enabled, mutes it.` + pllDoc,
	Differs:  pllDiffers + " It does not spoil the level.",
	Variants: family.Suffixes("cc"),
	Params: pllParams(
		family.Param{Name: "squelch", Type: family.Bool, Default: false, Hidden: true},
		family.Param{Name: "lock_threshold", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		family.Param{
			Name: "locked", Type: family.Bool, Default: false, Hidden: true, Get: "lock_detector", Moves: true, Doc: "Whether it is locked.",
		}),
	Base:       "carrier.CarrierTracking",
	Methods:    append([]string{"squelch_enable(enable)", "set_lock_threshold(threshold)"}, control.Methods...),
	Companions: pllCompanion("analog_pll_carriertracking_cc", "PLL Carrier Tracking"),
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

// lock runs the loop on the samples' arguments, and returns one of its variables as it is before each step.
func lock(b *family.Builder, x family.Stream, shown string) family.Stream {
	state, gains := control.Loop(b, 1)
	step := shape.Call(kernels.File("pll"), gains)
	step.Defines = kernel.Defines{"SHOWN": shown}
	angles := b.Apply(shape.Map{File: kernels.File("argument")}, kernel.F32, x)
	return b.Feedback(shape.Feedback{Func: step, Shared: []kernel.File{control.File}, State: state}, kernel.F32, angles)
}

func carrier(b *family.Builder, x family.Stream) family.Stream {
	return b.Apply(shape.Map{File: control.Phasor}, kernel.CF32, lock(b, x, "phase"))
}

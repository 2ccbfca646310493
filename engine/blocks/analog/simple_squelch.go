package analog

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.simple_squelch",
	Doc: `Mutes the stream while its smoothed power is below a threshold.

	power += alpha · (|x[n]|² − power)`,
	Variants: family.Suffixes("cc"),
	Params: []family.Param{
		{
			Name: "threshold_db", Type: kernel.F64, Range: family.Finite, Get: "threshold", Set: "set_threshold", SetArg: "decibels",
			Doc: "The threshold, in dB.",
		},
		{
			Name: "alpha", Type: kernel.F64, Range: &family.Range{Min: 0, Max: 1}, Set: "set_alpha",
			Doc: "The weight of each new sample in the power.",
		},
		unmuted,
	},
	Example: family.Values{"alpha": family.Number(0.5)},
	Base:    "squelch.Squelch",
	Methods: []string{"squelch_range()"},
	Companions: []family.Companion{{
		ID: "analog_simple_squelch_cc", Label: "Simple Squelch", Category: family.LevelControllers,
		Fields: []family.Field{{For: "threshold_db", ID: "threshold", Label: "Threshold (dB)"}},
	}},
	Build: func(b *family.Builder) {
		x, threshold := b.Input(b.In, 1), math.Pow(10, b.Float("threshold_db")/10)
		power := smoothedPower(b, x)
		gaugeSmoothed(b, "unmuted", power, func(power float64) bool { return power >= threshold })
		squelch := shape.Call(kernels.File("simple_squelch"), kernel.Float("threshold", threshold))
		b.Output(b.Apply(shape.Map(squelch), b.Out, x, power), 1)
	},
})

var unmuted = family.Param{
	Name: "unmuted", Type: family.Bool, Default: false, Hidden: true, Get: "unmuted", Moves: true, Doc: "Whether it is open.",
}

func smoothedPower(b *family.Builder, x family.Stream) family.Stream {
	power := b.Apply(shape.Power(), kernel.F32, x)
	return b.Apply(shape.OnePole(kernel.F32, b.Float("alpha"), 1), kernel.F32, power)
}

// gaugeSmoothed has a flag tell whether something holds of the latest result of a real OnePole.
func gaugeSmoothed(b *family.Builder, flag string, result family.Stream, holds func(float64) bool) {
	b.Gauge(flag, result, func(state []byte) family.Value {
		if latest := append(kernel.F64.Decode(state), 0)[0]; holds(real(latest)) {
			return family.Number(1)
		}
		return family.Number(0)
	})
}

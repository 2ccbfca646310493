package analog

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.probe_avg_mag_sqrd",
	Doc: `Keeps the smoothed power, for level() and unmuted(). probe_avg_mag_sqrd_cf also gives it, as it was before each sample.

	level += alpha · (|x[n]|² − level)`,
	Differs: "level() and unmuted() follow reset() and set_threshold at once. Stock's wait for the next sample.",
	Variants: []family.Variant{
		{Suffix: "_c", In: kernel.CF32, Out: kernel.F32}, {Suffix: "_f", In: kernel.F32, Out: kernel.F32},
		{Suffix: "_cf", In: kernel.CF32, Out: kernel.F32},
	},
	Params: []family.Param{
		{
			Name: "threshold_db", Type: kernel.F64, Range: family.Finite, Get: "threshold", Set: "set_threshold", SetArg: "decibels",
			Doc: "The level from which unmuted() is true, in dB.",
		},
		squelchAlpha(1e-4),
		{Name: "level", Type: kernel.F64, Default: 0.0, Hidden: true, Get: "level", Moves: true, Doc: "The smoothed power."},
		unmuted,
		{Name: "reset", Type: family.Bool, Default: false, Hidden: true, Doc: "Clears the level."},
	},
	Example: family.Values{"alpha": family.Number(0.5)},
	Base:    "averages.PowerProbe",
	Methods: []string{"reset()"},
	Companions: []family.Companion{{
		ID: "analog_probe_avg_mag_sqrd_x", Label: "Probe Avg Mag^2", Category: family.MeasurementTools,
		Types: []family.Choice{
			{Option: "c", Twin: "probe_avg_mag_sqrd_c", Label: "complex"}, {Option: "f", Twin: "probe_avg_mag_sqrd_f", Label: "float"},
			{Option: "cf", Twin: "probe_avg_mag_sqrd_cf"},
		},
		Fields:    []family.Field{{For: "threshold_db", ID: "threshold", Label: "Threshold (dB)", Default: "0"}, {For: "alpha", Default: "1"}},
		Callbacks: []string{"reset()"},
		Outputs:   []family.Socket{{Optional: true, Hide: "${type != 'cf'}"}},
	}},
	Build: func(b *family.Builder) {
		smooth, threshold := shape.OnePole(b.Out, b.Float("alpha"), 1), math.Pow(10, b.Float("threshold_db")/10)
		smooth.File = kernels.File("probe_avg_mag_sqrd").After(smooth.File)
		level := b.Apply(smooth, b.Out, b.Apply(shape.Power(), b.Out, b.Input(b.In, 1)))
		if b.Suffix == "_cf" {
			b.Output(level, 1)
		} else {
			b.Keep(level, 1)
		}
		b.ResetState = b.Changed("reset")
		b.Gauge("level", level, func(state []byte) family.Value { return family.Scalar(append(kernel.F64.Decode(state), 0)[0]) })
		gaugeSmoothed(b, "unmuted", level, func(power float64) bool { return power >= threshold })
	},
})

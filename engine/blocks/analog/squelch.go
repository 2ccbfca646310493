package analog

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.pwr_squelch",
	Doc: `Mutes or drops the stream while its smoothed power is below a threshold.

	power += alpha · (|x[n]|² − power)

The tags squelch_sob and squelch_eob mark where it opens and closes.`,
	Differs:  gateDiffers,
	Variants: family.Suffixes("cc ff"),
	Params: []family.Param{
		{Name: "db", Type: kernel.F64, Range: family.Finite, Get: "threshold", Set: "set_threshold", Doc: "The threshold, in dB."},
		squelchAlpha(1e-4),
		squelchRamp(0),
		squelchGate(false),
		unmuted,
	},
	Example: family.Values{"alpha": family.Number(0.5)},
	Base:    "squelch.Squelch",
	Methods: []string{"squelch_range()"},
	Companions: []family.Companion{{
		ID: "analog_pwr_squelch_xx", Label: "Power Squelch", Category: family.LevelControllers,
		Fields: []family.Field{{For: "db", ID: "threshold", Label: "Threshold (dB)"}, {For: "gate", Default: "True"}},
	}},
	Build: func(b *family.Builder) {
		x := b.Input(b.In, 1)
		gateAndRamp(b, x, smoothedPower(b, x), math.Pow(10, b.Float("db")/10))
	},
})

const gateDiffers = "With gate, an incoming tag goes to the next item that is given; stock keeps its offset. " +
	"A change of ramp between 0 and another length works, where stock's may stay muted or never close. " +
	"Open at a change of ramp, it fades out over all of the new one, where stock's envelope jumps. " +
	"Where its envelope is 0, a NaN gives 0 too."

func squelchRamp(initial any) family.Param {
	return family.Param{
		Name: "ramp", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 1 << 24}, Default: initial, Get: "ramp", Set: "set_ramp",
		Doc: "Samples over which it fades in and out.",
	}
}

func squelchGate(initial any) family.Param {
	return family.Param{Name: "gate", Type: family.Bool, Default: initial, Get: "gate", Set: "set_gate", Doc: "Drops the muted items."}
}

// The event bits that squelch.cu outputs. squelchFlips means that it starts or stops dropping items.
const (
	squelchBegins = 1 << iota
	squelchEnds
	squelchFlips
)

// gateAndRamp declares a squelch's output: x, faded out and then muted or dropped while a level is below a threshold.
func gateAndRamp(b *family.Builder, x, level family.Stream, threshold float64) {
	step := shape.Call(kernels.File("squelch"), kernel.Float("threshold", threshold), kernel.Float("ramp", b.Float("ramp")), b.Arg("gate"))
	step.Defines = kernel.Defines{"BEGINS": squelchBegins, "ENDS": squelchEnds, "FLIPS": squelchFlips}
	if b.Start.Ticks == 0 {
		b.Assign("dropping", 0)
	}
	state := []kernel.Variable{{Name: "mode"}, {Name: "ramped"}, {Name: "dropping"}, {Name: "unmuted"}}
	rows := b.Feedback(shape.Feedback{Func: step, State: state, Width: 2}, kernel.F32, level)
	envelope, events := b.Column(rows, kernel.F32, 2, 0), b.Column(rows, kernel.F32, 2, 1)

	b.Gated(1, 1, 1)
	b.OnEvent(events, events, 1, family.PerRun(b, "dropped", dropCounter{}).tags)
	passes := b.Apply(shape.Map{File: kernels.File("passes")}, kernel.U8, envelope)
	b.Output(b.Gate(passes, b.Apply(shape.Map{File: kernels.File("enveloped")}, b.Out, x, envelope)), 1)
}

// dropCounter counts the items that a squelch has dropped, to find the output offsets of its tags.
type dropCounter struct {
	dropped, since int64
	dropping       bool
}

func (d *dropCounter) tags(tick int64, details []float64) (tags []family.Tag) {
	events := int(details[0])
	if d.dropping {
		d.dropped += tick - d.since
	}
	d.since, d.dropping = tick, d.dropping != (events&squelchFlips != 0)
	if events&squelchBegins != 0 {
		tags = append(tags, family.Tag{Key: "squelch_sob", Offset: tick - d.dropped})
	}
	if events&squelchEnds != 0 {
		tags = append(tags, family.Tag{Key: "squelch_eob", Offset: tick - d.dropped})
	}
	return tags
}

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
		squelchAlpha(nil),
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

func squelchAlpha(initial any) family.Param {
	return family.Param{
		Name: "alpha", Type: kernel.F64, Range: &family.Range{Min: 0, Max: 1}, Default: initial, Set: "set_alpha",
		Doc: "The weight of each new sample in the power.",
	}
}

var unmuted = family.Param{
	Name: "unmuted", Type: family.Bool, Default: false, Hidden: true, Get: "unmuted", Moves: true, Doc: "Whether it is open.",
}

func smoothedPower(b *family.Builder, x family.Stream) family.Stream {
	power := b.Apply(shape.Power(), kernel.F32, x)
	return b.Apply(shape.OnePole(kernel.F32, b.Float("alpha"), 1), kernel.F32, power)
}

// gaugeSmoothed makes a flag's getter test the latest output of a real OnePole.
func gaugeSmoothed(b *family.Builder, flag string, result family.Stream, holds func(float64) bool) {
	b.Gauge(flag, result, func(state []byte) family.Value {
		if latest := append(kernel.F64.Decode(state), 0)[0]; holds(real(latest)) {
			return family.Number(1)
		}
		return family.Number(0)
	})
}

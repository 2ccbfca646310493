package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.threshold",
	Doc: `Switches between 0 and 1, with hysteresis. It is a parallel scan, however long it rests between the two levels.

	y[n] = 1 if x[n] > hi, else 0 if x[n] < lo, else y[n − 1]`,
	Variants: family.Suffixes("ff"),
	Params: []family.Param{
		{Name: "lo", Type: kernel.F32, Get: "lo", Set: "set_lo", Doc: "The level below which it gives 0."},
		{Name: "hi", Type: kernel.F32, Get: "hi", Set: "set_hi", Doc: "The level above which it gives 1."},
		{
			Name: "initial_state", Type: kernel.F32, Default: 0.0, Get: "last_state", Set: "set_last_state", SetArg: "last_state",
			Moves: true, Doc: "The output until the next crossing.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_threshold_ff", Label: "Threshold", Category: family.LevelControllers,
		Fields: []family.Field{
			{For: "lo", ID: "low", Label: "Low", Default: "-100"}, {For: "hi", ID: "high", Label: "High", Default: "100"},
			{For: "initial_state", ID: "init"},
		},
	}},
	Build: func(b *family.Builder) {
		b.ResetState = b.Changed("initial_state")
		side := b.Apply(shape.Map(shape.Call(kernels.File("threshold_side"), b.Arg("lo"), b.Arg("hi"))), kernel.I32, b.Input(b.In, 1))
		side = b.Apply(shape.Running{File: kernels.File("threshold_hold")}, kernel.I32, side)
		b.Output(b.Apply(shape.Map(shape.Call(kernels.File("threshold"), b.Arg("initial_state"))), b.Out, side), 1)
		b.Gauge("initial_state", side, func(state []byte) family.Value {
			if last := real(append(kernel.I32.Decode(state), 0)[0]); last != 0 {
				return family.Number(max(last, 0))
			}
			return family.Number(b.Float("initial_state"))
		})
	},
})

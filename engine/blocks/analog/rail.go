package analog

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "analog.rail",
	Doc: `Clips samples to a range.

	y[n] = min(max(x[n], lo), hi)`,
	Differs:  "It is exact. Stock's rounding grows with the sample and the limits, so that 1e9 clips to the middle of ±1.",
	Variants: block.Suffixes("ff"),
	Params: []block.Param{
		{Name: "lo", Type: kernel.F32, Get: "lo", Set: "set_lo", Doc: "The lower limit."},
		{Name: "hi", Type: kernel.F32, Get: "hi", Set: "set_hi", Doc: "The upper limit."},
	},
	Companions: []block.Companion{{
		ID: "analog_rail_ff", Label: "Rail", Category: block.LevelControllers,
		Fields: []block.Field{{For: "lo", Label: "Lower Limit"}, {For: "hi", Label: "Upper Limit"}},
	}},
	Build: func(b *block.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("rail"), b.Arg("lo"), b.Arg("hi"))), 1)
	},
})

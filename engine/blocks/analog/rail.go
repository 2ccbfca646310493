package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.rail",
	Doc: `Clips samples to a range.

	y[n] = min(max(x[n], lo), hi)`,
	Differs:  "It is exact. Stock's rounding grows with the sample and the limits, so that 1e9 clips to the middle of ±1.",
	Variants: family.Suffixes("ff"),
	Params: []family.Param{
		{Name: "lo", Type: kernel.F32, Get: "lo", Set: "set_lo", Doc: "The lower limit."},
		{Name: "hi", Type: kernel.F32, Get: "hi", Set: "set_hi", Doc: "The upper limit."},
	},
	Companions: []family.Companion{{
		ID: "analog_rail_ff", Label: "Rail", Category: family.LevelControllers,
		Fields: []family.Field{{For: "lo", Label: "Lower Limit"}, {For: "hi", Label: "Upper Limit"}},
	}},
	Build: func(b *family.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("rail"), b.Arg("lo"), b.Arg("hi"))), 1)
	},
})

package general

import (
	"math"
	"math/cmplx"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.phase_shift",
	Doc: `Turns every sample by one angle.

	y[n] = x[n] · exp(j · shift)

A number or a pair on the shift port sets the angle.`,
	Variants: block.Only(kernel.CF32, kernel.CF32),
	Params: []block.Param{
		{
			Name: "shift", Type: kernel.F32, Range: block.Finite, Get: "get_shift", Set: "set_shift", SetArg: "new_value",
			Moves: true, Doc: "The angle. The getter always gives it in radians.",
		},
		{Name: "is_radians", Type: block.Bool, Doc: "Whether the angle is in radians, and not in degrees."},
	},
	Messages: block.Handlers{"shift": block.Sets("shift", "shift")},
	Companions: []block.Companion{{
		ID: "blocks_phase_shift", Label: "Phase Shift", Category: block.Misc,
		Fields: []block.Field{
			{For: "shift", Default: "0.0"},
			{For: "is_radians", Label: "Units", Default: "True", Labels: []string{"Radians", "Degrees"}},
		},
	}},
	Build: func(b *block.Builder) {
		radians := b.Float("shift")
		if !b.Bool("is_radians") {
			radians = float64(float32(radians * math.Pi / 180))
		}
		b.Report("shift", radians)
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), kernel.Scalar("k", b.In, cmplx.Rect(1, radians)))), 1)
	},
})

package general

import (
	"math"
	"math/cmplx"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "blocks.phase_shift",
	Doc: `Turns every sample by one angle.

	y[n] = x[n] · exp(j · shift)

A number or a pair on the shift port sets the angle.`,
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		{
			Name: "shift", Type: kernel.F32, Range: family.Finite, Get: "get_shift", Set: "set_shift", SetArg: "new_value",
			Moves: true, Doc: "The angle. The getter always gives it in radians.",
		},
		{Name: "is_radians", Type: family.Bool, Doc: "Whether the angle is in radians, and not in degrees."},
	},
	Messages: family.Handlers{"shift": family.Sets("shift", "shift")},
	Companions: []family.Companion{{
		ID: "blocks_phase_shift", Label: "Phase Shift", Category: family.Misc,
		Fields: []family.Field{
			{For: "shift", Default: "0.0"},
			{For: "is_radians", Label: "Units", Default: "True", Labels: []string{"Radians", "Degrees"}},
		},
	}},
	Build: func(b *family.Builder) {
		radians := b.Float("shift")
		if !b.Bool("is_radians") {
			radians = float64(float32(radians * math.Pi / 180))
		}
		b.Report("shift", radians)
		b.Through(multiplyBy(kernel.Scalar("k", b.In, cmplx.Rect(1, radians))), 1)
	},
})

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.rms",
	Doc: `Follows the root of the mean power. A new alpha starts the mean again from zero.

	y[n]² = alpha · |x[n]|² + (1 − alpha) · y[n − 1]²`,
	Variants: family.Suffixes("cf ff"),
	Params: []family.Param{
		{Name: "alpha", Type: kernel.F64, Range: family.Finite, Default: 1e-4, Set: "set_alpha", Doc: "The weight of each new sample."},
	},
	Companions: []family.Companion{{ID: "blocks_rms_xx", Label: "RMS", Category: family.MathOperators}},
	Build: func(b *family.Builder) {
		power := b.Apply(shape.Power(), b.Out, b.Input(b.In, 1))
		mean := shape.OnePole(b.Out, b.Float("alpha"), 1)
		mean.File = kernels.File("rms").After(mean.File)
		b.Output(b.Apply(mean, b.Out, power), 1)
		b.ResetState = b.Changed("alpha")
	},
})

package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.rms",
	Doc: `Follows the root of the mean power. A new alpha starts the mean again from zero.

	y[n]² = alpha · |x[n]|² + (1 − alpha) · y[n − 1]²`,
	Variants: block.Suffixes("cf ff"),
	Params: []block.Param{
		{Name: "alpha", Type: kernel.F64, Range: block.Finite, Default: 1e-4, Set: "set_alpha", Doc: "The weight of each new sample."},
	},
	Companions: []block.Companion{{ID: "blocks_rms_xx", Label: "RMS", Category: block.MathOperators}},
	Build: func(b *block.Builder) {
		power := b.Apply(shape.Power(), b.Out, b.Input(b.In, 1))
		mean := shape.OnePole(b.Out, b.Float("alpha"), 1)
		mean.File = kernels.File("rms").After(mean.File)
		b.Output(b.Apply(mean, b.Out, power), 1)
		if b.Set("alpha") {
			b.Forget()
		}
	},
})

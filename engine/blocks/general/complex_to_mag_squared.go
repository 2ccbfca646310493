package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.complex_to_mag_squared",
	Doc: `Takes the power of each sample.

	y[n] = re(x[n])² + im(x[n])²`,
	Variants: block.Only(kernel.CF32, kernel.F32),
	Params:   []block.Param{block.Vlen},
	Companions: []block.Companion{
		{ID: "blocks_complex_to_mag_squared", Label: "Complex to Mag^2", Category: block.TypeConverters},
	},
	Build: func(b *block.Builder) {
		b.Through(shape.Map{File: kernels.File("complex_to_mag_squared")}, b.Int("vlen"))
	},
})

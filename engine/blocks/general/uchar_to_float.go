package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.uchar_to_float",
	Doc: `Turns unsigned bytes into floats from 0 to 255.

	y[n] = x[n]`,
	Variants:   family.Only(kernel.U8, kernel.F32),
	Companions: []family.Companion{{ID: "blocks_uchar_to_float", Label: "UChar to Float", Category: family.TypeConverters}},
	Build: func(b *family.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("integer_to_float"), kernel.Const(1))), 1)
	},
})

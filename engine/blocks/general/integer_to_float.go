package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	// Stock's char_to_float takes any number of inputs, and ignores all but the first.
	_ = registerConverter("char_to_float", "Char to Float", kernel.I8, kernel.F32, toFloat("signed bytes", family.MaxStreams))
	_ = registerConverter("short_to_float", "Short to Float", kernel.I16, kernel.F32, toFloat("16-bit integers", 1))
	_ = registerConverter("int_to_float", "Int to Float", kernel.I32, kernel.F32, toFloat("32-bit integers", 1))
)

func toFloat(integers string, maxInputs int) family.Family {
	return family.Family{
		Doc: "Turns " + integers + ` into floats.

	y[n] = x[n] / scale`,
		Params: []family.Param{scaleParam("The divisor.")},
		Build: func(b *family.Builder) {
			x := b.Inputs(b.In, b.Int("vlen"), 1, maxInputs)[0]
			gain := kernel.Float("gain", 1/b.Float("scale"))
			b.Output(b.Apply(shape.Map(shape.Call(kernels.File("integer_to_float"), gain)), b.Out, x), b.Int("vlen"))
		},
	}
}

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

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	vectorInput = family.Param{
		Name: "vector_input", Type: family.Bool, Default: false, Doc: "Whether an input item is a pair, and not one number.",
	}
	scaleFactor = family.Param{
		Name: "scale_factor", Type: kernel.F32, Default: 1.0, Set: "set_scale_factor", SetArg: "new_value",
		Doc: "The divisor.",
	}
	interleavedInput = []family.Socket{{Vlen: "${2 if vector_input else 1}"}}
)

var _ = family.Register(family.Family{
	Stock: "blocks.interleaved_short_to_complex",
	Doc: `Turns pairs of 16-bit integers into complex samples.

	y[n] = (x[2n] + j · x[2n+1]) / scale_factor`,
	Variants: family.Only(kernel.I16, kernel.CF32),
	Inherits: family.Decimator,
	Params: []family.Param{
		vectorInput,
		{Name: "swap", Type: family.Bool, Default: false, Set: "set_swap", Doc: "Whether the imaginary part comes first."},
		scaleFactor,
	},
	Companions: []family.Companion{{
		ID: "blocks_interleaved_short_to_complex", Label: "IShort to Complex", Category: family.TypeConverters,
		Inputs: interleavedInput,
	}},
	Build: func(b *family.Builder) { interleavedToComplex(b, b.Arg("swap")) },
})

var _ = family.Register(family.Family{
	Stock: "blocks.interleaved_char_to_complex",
	Doc: `Turns pairs of signed bytes into complex samples.

	y[n] = (x[2n] + j · x[2n+1]) / scale_factor`,
	Variants: family.Only(kernel.I8, kernel.CF32),
	Inherits: family.Decimator,
	Params:   []family.Param{vectorInput, scaleFactor},
	Companions: []family.Companion{{
		ID: "blocks_interleaved_char_to_complex", Label: "IChar to Complex", Category: family.TypeConverters,
		Inputs: interleavedInput,
	}},
	Build: func(b *family.Builder) { interleavedToComplex(b, kernel.Const(0)) },
})

func interleavedToComplex(b *family.Builder, swap kernel.Arg) {
	width := int64(1)
	if b.Bool("vector_input") {
		width = 2
	}
	b.Decimate(2 / width)
	scale := kernel.Float("scale", 1/b.Float("scale_factor"))
	pairs := shape.Window{Func: shape.Call(kernels.File("interleaved_to_complex"), swap, scale), Step: 2, Len: 2}
	b.Output(b.Apply(pairs, b.Out, b.Input(b.In, width)), 1)
}

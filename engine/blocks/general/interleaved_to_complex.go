package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	vectorInput = block.Param{
		Name: "vector_input", Type: block.Bool, Default: false, Doc: "Whether an input item is a pair, and not one number.",
	}
	scaleFactor = block.Param{
		Name: "scale_factor", Type: kernel.F32, Default: 1.0, Set: "set_scale_factor", SetArg: "new_value",
		Doc: "The divisor.",
	}
	interleavedInput = []block.Socket{{Vlen: "${2 if vector_input else 1}"}}
)

var _ = block.Register(block.Family{
	Stock: "blocks.interleaved_short_to_complex",
	Doc: `Turns pairs of 16-bit integers into complex samples.

	y[n] = (x[2n] + j · x[2n+1]) / scale_factor`,
	Variants: block.Only(kernel.I16, kernel.CF32),
	Inherits: block.Decimator,
	Params: []block.Param{
		vectorInput,
		{Name: "swap", Type: block.Bool, Default: false, Set: "set_swap", Doc: "Whether the imaginary part comes first."},
		scaleFactor,
	},
	Companions: []block.Companion{{
		ID: "blocks_interleaved_short_to_complex", Label: "IShort to Complex", Category: block.TypeConverters,
		Inputs: interleavedInput,
	}},
	Build: func(b *block.Builder) { interleavedToComplex(b, b.Arg("swap")) },
})

var _ = block.Register(block.Family{
	Stock: "blocks.interleaved_char_to_complex",
	Doc: `Turns pairs of signed bytes into complex samples.

	y[n] = (x[2n] + j · x[2n+1]) / scale_factor`,
	Variants: block.Only(kernel.I8, kernel.CF32),
	Inherits: block.Decimator,
	Params:   []block.Param{vectorInput, scaleFactor},
	Companions: []block.Companion{{
		ID: "blocks_interleaved_char_to_complex", Label: "IChar to Complex", Category: block.TypeConverters,
		Inputs: interleavedInput,
	}},
	Build: func(b *block.Builder) { interleavedToComplex(b, kernel.Const(0)) },
})

func interleavedToComplex(b *block.Builder, swap kernel.Arg) {
	width := int64(1)
	if b.Bool("vector_input") {
		width = 2
	}
	b.Decimate(2 / width)
	scale := kernel.Float("scale", 1/b.Float("scale_factor"))
	pairs := shape.Window{Func: shape.Call(kernels.File("interleaved_to_complex"), swap, scale), Step: 2, Len: 2}
	b.Output(b.Apply(pairs, b.Out, b.Input(b.In, width)), 1)
}

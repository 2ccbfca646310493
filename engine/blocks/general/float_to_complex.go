package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.float_to_complex",
	Doc: `Joins a real part and, if it is connected, an imaginary part.

	y[n] = x0[n] + j · x1[n]`,
	Variants: block.Only(kernel.F32, kernel.CF32),
	Params:   []block.Param{block.Vlen},
	Companions: []block.Companion{{
		ID: "blocks_float_to_complex", Label: "Float to Complex", Category: block.TypeConverters,
		Inputs: []block.Socket{{Label: "re"}, {Label: "im", Optional: true}},
	}},
	Build: func(b *block.Builder) {
		parts, join := b.Inputs(b.In, b.Int("vlen"), 1, 2), shape.Map{File: kernels.File("float_to_complex")}
		if len(parts) == 1 {
			join.Args = []kernel.Arg{kernel.Const(0)}
		}
		b.Output(b.Apply(join, b.Out, parts...), b.Int("vlen"))
	},
})

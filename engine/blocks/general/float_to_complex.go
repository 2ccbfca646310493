package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.float_to_complex",
	Doc: `Joins a real part and, if it is connected, an imaginary part.

	y[n] = x0[n] + j · x1[n]`,
	Variants: family.Only(kernel.F32, kernel.CF32),
	Params:   []family.Param{family.Vlen},
	Companions: []family.Companion{{
		ID: "blocks_float_to_complex", Label: "Float to Complex", Category: family.TypeConverters,
		Inputs: []family.Socket{{Label: "re"}, {Label: "im", Optional: true}},
	}},
	Build: func(b *family.Builder) {
		parts, join := b.Inputs(b.In, b.Int("vlen"), 1, 2), shape.Map{File: kernels.File("float_to_complex")}
		if len(parts) == 1 {
			join.Args = []kernel.Arg{kernel.Const(0)}
		}
		b.Output(b.Apply(join, b.Out, parts...), b.Int("vlen"))
	},
})

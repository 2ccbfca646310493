package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.multiply_const",
	Doc: `Multiplies by a constant. Integers wrap.

	y[n] = k · x[n]`,
	Variants: block.Suffixes("cc ff ii ss"),
	Params:   []block.Param{{Name: "k", Type: block.In, Get: "k", Set: "set_k", Doc: "The factor."}, block.Vlen},
	Companions: []block.Companion{{
		ID: "blocks_multiply_const_xx", Label: "Fast Multiply Const", Category: block.MathOperators,
		Fields: []block.Field{{For: "k", ID: "const", Label: "Constant", Default: "0"}},
	}},
	Build: func(b *block.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), b.Arg("k"))), b.Int("vlen"))
	},
})

var _ = block.Register(block.Family{
	Stock: "blocks.multiply_const",
	Doc: `Multiplies each vector by a constant vector. Integers wrap.

	y[n][i] = k[i] · x[n][i]`,
	Variants:   block.Suffixes("vcc vff vii vss"),
	Params:     []block.Param{constantVector("The factors; their number is the vector length.")},
	Companions: constantCompanion("blocks_multiply_const_vxx", "Multiply Const", "1"),
	Build: func(b *block.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), b.Arg("k"))), fixedLength(b, "k"))
	},
})

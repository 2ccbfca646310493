package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.multiply_const",
	Doc: `Multiplies by a constant. Integers wrap.

	y[n] = k · x[n]`,
	Variants: family.Suffixes("cc ff ii ss"),
	Params:   []family.Param{{Name: "k", Type: family.In, Get: "k", Set: "set_k", Doc: "The factor."}, family.Vlen},
	Companions: []family.Companion{{
		ID: "blocks_multiply_const_xx", Label: "Fast Multiply Const", Category: family.MathOperators,
		Fields: []family.Field{{For: "k", ID: "const", Label: "Constant", Default: "0"}},
	}},
	Build: func(b *family.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), b.Arg("k"))), b.Int("vlen"))
	},
})

var _ = family.Register(family.Family{
	Stock: "blocks.multiply_const",
	Doc: `Multiplies each vector by a constant vector. Integers wrap.

	y[n][i] = k[i] · x[n][i]`,
	Variants:   family.Suffixes("vcc vff vii vss"),
	Params:     []family.Param{constantVector("The factors; their number is the vector length.")},
	Companions: constantCompanion("blocks_multiply_const_vxx", "Multiply Const", "1"),
	Build: func(b *family.Builder) {
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), b.Arg("k"))), fixedLength(b, "k"))
	},
})

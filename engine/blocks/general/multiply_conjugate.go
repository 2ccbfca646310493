package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.multiply_conjugate",
	Doc: `Multiplies one stream by the conjugate of another.

	y[n] = x0[n] · conj(x1[n])`,
	Variants: family.Suffixes("cc"),
	Params:   []family.Param{family.Vlen},
	Companions: []family.Companion{{
		ID: "blocks_multiply_conjugate_cc", Label: "Multiply Conjugate", Category: family.MathOperators,
		Inputs: []family.Socket{{Label: "in0"}, {Label: "in1"}},
	}},
	Build: func(b *family.Builder) {
		x := b.Inputs(b.In, b.Int("vlen"), 2, 2)
		b.Output(b.Apply(shape.MultiplyConjugate(), b.Out, x...), b.Int("vlen"))
	},
})

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.conjugate",
	Doc: `Takes the complex conjugate.

	y[n] = conj(x[n])`,
	Variants:   family.Suffixes("cc"),
	Companions: []family.Companion{{ID: "blocks_conjugate_cc", Label: "Complex Conjugate", Category: family.MathOperators}},
	Build:      func(b *family.Builder) { b.Through(shape.Conjugate(), 1) },
})

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.abs",
	Doc: `Drops the sign. The lowest integer stays what it is.

	y[n] = |x[n]|`,
	Variants:   family.Suffixes("ii ss ff"),
	Params:     []family.Param{family.Vlen},
	Companions: []family.Companion{{ID: "blocks_abs_xx", Label: "Abs", Category: family.MathOperators}},
	Build:      func(b *family.Builder) { b.Through(shape.Map{File: kernels.File("absolute")}, b.Int("vlen")) },
})

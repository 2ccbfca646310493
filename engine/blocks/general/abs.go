package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.abs",
	Doc: `Drops the sign. The lowest integer stays what it is.

	y[n] = |x[n]|`,
	Variants:   block.Suffixes("ii ss ff"),
	Params:     []block.Param{block.Vlen},
	Companions: []block.Companion{{ID: "blocks_abs_xx", Label: "Abs", Category: block.MathOperators}},
	Build:      func(b *block.Builder) { b.Through(shape.Map{File: kernels.File("absolute")}, b.Int("vlen")) },
})

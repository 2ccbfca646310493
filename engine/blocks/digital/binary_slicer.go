package digital

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "digital.binary_slicer",
	Doc: `Decides a bit by the sign of each sample.

	y[n] = 1 if x[n] ≥ 0, else 0`,
	Variants:   block.Suffixes("fb"),
	Companions: []block.Companion{{ID: "digital_binary_slicer_fb", Label: "Binary Slicer", Category: block.SymbolCoding}},
	Build:      func(b *block.Builder) { b.Through(shape.Map{File: kernels.File("binary_slicer")}, 1) },
})

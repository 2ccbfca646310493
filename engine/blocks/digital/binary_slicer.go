package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.binary_slicer",
	Doc: `Decides a bit by the sign of each sample.

	y[n] = 1 if x[n] ≥ 0, else 0`,
	Variants:   family.Suffixes("fb"),
	Companions: []family.Companion{{ID: "digital_binary_slicer_fb", Label: "Binary Slicer", Category: family.SymbolCoding}},
	Build:      func(b *family.Builder) { b.Through(shape.Map{File: kernels.File("binary_slicer")}, 1) },
})

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.multiply",
	Doc: `Multiplies any number of streams. Integers wrap.

	y[n] = x0[n] · x1[n] · …`,
	Differs:    "It runs to the end of its shortest input, where stock may lose the last few items.",
	Variants:   family.Suffixes("cc=vcc ff=vff ii=vii ss=vss"),
	Params:     []family.Param{family.Vlen},
	Companions: foldCompanion("blocks_multiply_xx", "Multiply"),
	Build:      func(b *family.Builder) { fold(b, shape.Call(kernels.File("multiply")), 1) },
})

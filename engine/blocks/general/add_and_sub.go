package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.add",
	Doc: `Adds any number of streams. Integers wrap.

	y[n] = x0[n] + x1[n] + …`,
	Differs:    "It runs to the end of its shortest input, where stock may lose the last few items.",
	Variants:   family.Suffixes("cc=vcc ff=vff ii=vii ss=vss"),
	Params:     []family.Param{family.Vlen},
	Companions: foldCompanion("blocks_add_xx", "Add"),
	Build:      func(b *family.Builder) { fold(b, shape.Sum(), 1) },
})

var _ = family.Register(family.Family{
	Stock: "blocks.sub",
	Doc: `Subtracts any number of streams from the first. Integers wrap.

	y[n] = x0[n] − x1[n] − …`,
	Variants:   family.Suffixes("cc ff ii ss"),
	Params:     []family.Param{family.Vlen},
	Companions: foldCompanion("blocks_sub_xx", "Subtract"),
	Build:      func(b *family.Builder) { fold(b, shape.Call(kernels.File("sub")), 1) },
})

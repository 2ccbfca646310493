package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.sub",
	Doc: `Subtracts any number of streams from the first. Integers wrap.

	y[n] = x0[n] − x1[n] − …`,
	Variants:   block.Suffixes("cc ff ii ss"),
	Params:     []block.Param{block.Vlen},
	Companions: foldCompanion("blocks_sub_xx", "Subtract"),
	Build:      func(b *block.Builder) { fold(b, shape.Call(kernels.File("sub")), 1) },
})

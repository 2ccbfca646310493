package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.vector_to_stream",
	Doc: `Splits vectors into items. Between twins it moves nothing.

	y[n · nitems_per_block + i] = x[n][i]`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Inherits: block.Interpolator,
	Params: []block.Param{
		block.ItemSize,
		{
			Name: "nitems_per_block", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation},
			Doc: "Output items in each vector.",
		},
	},
	Companions: []block.Companion{{
		ID: "blocks_vector_to_stream", Label: "Vector to Stream", Category: block.StreamOperators,
		Fields: []block.Field{{For: "nitems_per_block", ID: "num_items", Label: "Items", Default: "2"}},
		Inputs: []block.Socket{{Vlen: "${vlen * num_items}"}},
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		b.Pace(block.Ratio(1, b.Int("nitems_per_block")))
		b.Output(b.Apply(shape.Same{}, t, b.Input(t, width*b.Int("nitems_per_block"))), width)
	},
})

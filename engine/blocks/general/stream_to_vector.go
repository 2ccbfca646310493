package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.stream_to_vector",
	Doc: `Groups items into vectors. Between twins it moves nothing.

	y[n][i] = x[n · nitems_per_block + i]`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Inherits: block.Decimator,
	Params: []block.Param{
		block.ItemSize,
		{
			Name: "nitems_per_block", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation},
			Doc: "Input items in each vector.",
		},
	},
	Companions: []block.Companion{{
		ID: "blocks_stream_to_vector", Label: "Stream to Vector", Category: block.StreamOperators,
		Fields:  []block.Field{{For: "nitems_per_block", ID: "num_items", Label: "Items", Default: "2"}},
		Outputs: []block.Socket{{Vlen: "${vlen * num_items}"}},
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		b.Decimate(b.Int("nitems_per_block"))
		b.Output(b.Apply(shape.Same{}, t, b.Input(t, width)), width*b.Int("nitems_per_block"))
	},
})

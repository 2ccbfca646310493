package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.stream_to_vector",
	Doc: `Groups items into vectors. Between twins it moves nothing.

	y[n][i] = x[n · nitems_per_block + i]`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Inherits: family.Decimator,
	Params: []family.Param{
		family.ItemSize,
		{
			Name: "nitems_per_block", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation},
			Doc: "Input items in each vector.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_stream_to_vector", Label: "Stream to Vector", Category: family.StreamOperators,
		Fields:  []family.Field{{For: "nitems_per_block", ID: "num_items", Label: "Items", Default: "2"}},
		Outputs: []family.Socket{{Vlen: "${vlen * num_items}"}},
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		b.Decimate(b.Int("nitems_per_block"))
		b.Output(b.Apply(shape.Same{}, t, b.Input(t, width)), width*b.Int("nitems_per_block"))
	},
})

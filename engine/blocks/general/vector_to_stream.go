package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.vector_to_stream",
	Doc: `Splits vectors into items. Between twins it moves nothing.

	y[n · nitems_per_block + i] = x[n][i]`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Inherits: family.Interpolator,
	Params: []family.Param{
		family.ItemSize,
		{
			Name: "nitems_per_block", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation},
			Doc: "Output items in each vector.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_vector_to_stream", Label: "Vector to Stream", Category: family.StreamOperators,
		Fields: []family.Field{{For: "nitems_per_block", ID: "num_items", Label: "Items", Default: "2"}},
		Inputs: []family.Socket{{Vlen: "${vlen * num_items}"}},
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		b.Rate = family.Ratio(1, b.Int("nitems_per_block"))
		b.Output(b.Apply(shape.Same{}, t, b.Input(t, width*b.Int("nitems_per_block"))), width)
	},
})

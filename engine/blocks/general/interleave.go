package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.interleave",
	Doc: `Takes items from its inputs in turn, blocksize at a time.

	y[n · inputs + k] = xk[n], for a blocksize of 1`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{
			Name: "blocksize", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation}, Default: 1,
			Doc: "Items that come from one input in a row.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_interleave", Label: "Interleave", Category: family.StreamOperators,
		Fields: []family.Field{
			{For: "blocksize", Label: "Block Size", Hide: "part"}, family.StreamCount("num_streams", "Streams"),
		},
		Inputs: eachStream,
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		x, items := b.Inputs(t, width, 1, family.MaxStreams), b.Int("blocksize")
		b.Rate = family.Ratio(items, int64(len(x))*items)
		b.Output(b.Apply(shape.Interleave{Run: items * width}, t, x...), width)
	},
})

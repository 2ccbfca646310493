package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.deinterleave",
	Doc: `Deals items to its outputs in turn, blocksize at a time.

	yk[n] = x[n · outputs + k], for a blocksize of 1`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{
			Name: "blocksize", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation}, Default: 1,
			Doc: "Items that go to one output in a row.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_deinterleave", Label: "Deinterleave", Category: family.StreamOperators,
		Fields: []family.Field{
			{For: "blocksize", Label: "Block Size", Hide: "part"}, family.StreamCount("num_streams", "Streams"),
		},
		Outputs: []family.Socket{{Count: "${num_streams}"}},
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		x, items := b.Input(t, width), b.Int("blocksize")
		b.Outputs(width, 1, family.MaxStreams, func(port, ports int) family.Stream {
			b.Rate = family.Ratio(int64(ports)*items, items)
			return b.Apply(shape.Deinterleave{Index: int64(port), Ways: int64(ports), Run: items * width}, t, x)
		})
	},
})

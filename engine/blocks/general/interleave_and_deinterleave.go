package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var blocksizeFields = []family.Field{{For: "blocksize", Label: "Block Size", Hide: "part"}, family.StreamCount("num_streams", "Streams")}

var _ = family.Register(family.Family{
	Stock: "blocks.interleave",
	Doc: `Takes items from its inputs in turn, blocksize at a time.

	y[n · inputs + k] = xk[n], for a blocksize of 1`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{family.ItemSize, itemsParam("blocksize", 1, "Items that come from one input in a row.")},
	Companions: []family.Companion{{
		ID: "blocks_interleave", Label: "Interleave", Category: family.StreamOperators,
		Fields: blocksizeFields, Inputs: eachStream,
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		x, items := b.Inputs(t, width, 1, family.MaxStreams), b.Int("blocksize")
		b.Rate = family.Ratio(items, int64(len(x))*items)
		b.Output(b.Apply(shape.Interleave{Run: items * width}, t, x...), width)
	},
})

var _ = family.Register(family.Family{
	Stock: "blocks.deinterleave",
	Doc: `Deals items to its outputs in turn, blocksize at a time.

	yk[n] = x[n · outputs + k], for a blocksize of 1`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{family.ItemSize, itemsParam("blocksize", 1, "Items that go to one output in a row.")},
	Companions: []family.Companion{{
		ID: "blocks_deinterleave", Label: "Deinterleave", Category: family.StreamOperators,
		Fields: blocksizeFields, Outputs: eachStream,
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

package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.deinterleave",
	Doc: `Deals items to its outputs in turn, blocksize at a time.

	yk[n] = x[n · outputs + k], for a blocksize of 1`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{
			Name: "blocksize", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation}, Default: 1,
			Doc: "Items that go to one output in a row.",
		},
	},
	Companions: []block.Companion{{
		ID: "blocks_deinterleave", Label: "Deinterleave", Category: block.StreamOperators,
		Fields: []block.Field{
			{For: "blocksize", Label: "Block Size", Hide: "part"}, block.StreamCount("num_streams", "Streams"),
		},
		Outputs: []block.Socket{{Count: "${num_streams}"}},
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		x, items := b.Input(t, width), b.Int("blocksize")
		b.Outputs(width, 1, block.MaxStreams, func(port, ports int) block.Stream {
			b.Pace(block.Ratio(int64(ports)*items, items))
			return b.Apply(shape.Deal{Way: int64(port), Ways: int64(ports), Run: items * width}, t, x)
		})
	},
})

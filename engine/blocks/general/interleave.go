package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.interleave",
	Doc: `Takes items from its inputs in turn, blocksize at a time.

	y[n · inputs + k] = xk[n], for a blocksize of 1`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{
			Name: "blocksize", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation}, Default: 1,
			Doc: "Items that come from one input in a row.",
		},
	},
	Companions: []block.Companion{{
		ID: "blocks_interleave", Label: "Interleave", Category: block.StreamOperators,
		Fields: []block.Field{
			{For: "blocksize", Label: "Block Size", Hide: "part"}, block.StreamCount("num_streams", "Streams"),
		},
		Inputs: eachStream,
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		x, items := b.Inputs(t, width, 1, block.MaxStreams), b.Int("blocksize")
		b.Pace(block.Ratio(items, int64(len(x))*items))
		b.Output(b.Apply(shape.Gather{Run: items * width}, t, x...), width)
	},
})

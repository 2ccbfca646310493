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
			ways, run := int64(ports), items*width
			b.Pace(block.Ratio{In: ways * items, Out: items})
			// The way is a field, so that all outputs share one kernel and one launch.
			way := kernel.Integer("way", int64(port))
			index := shape.Call(kernels.File("deinterleave"), way, kernel.Const(ways), kernel.Const(run))
			return b.Apply(shape.Reshape{Func: index, In: ways * run, Out: run}, t, x)
		})
	},
})

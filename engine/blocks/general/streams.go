package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// What the blocks that regroup items among streams and vectors share.
var (
	nstreams = block.Param{
		Name: "nstreams", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxStreams}, Doc: "The number of streams.",
	}
	nstreamsField = []block.Field{{For: "nstreams", ID: "num_streams", Label: "Streams", Default: "2", Hide: "part"}}
	eachStream    = []block.Socket{{Count: "${num_streams}"}}
	streamsVector = []block.Socket{{Vlen: "${vlen * num_streams}"}}
)

var _ = block.Register(block.Family{
	Stock: "blocks.stream_to_streams",
	Doc: `Deals items to its outputs in turn.

	yk[n] = x[n · nstreams + k]`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Inherits: block.Decimator,
	Params:   []block.Param{block.ItemSize, nstreams},
	Companions: []block.Companion{{
		ID: "blocks_stream_to_streams", Label: "Stream to Streams", Category: block.StreamOperators,
		Fields: nstreamsField, Outputs: eachStream,
	}},
	Build: func(b *block.Builder) {
		b.Decimate(b.Int("nstreams"))
		deal(b, 1)
	},
})

var _ = block.Register(block.Family{
	Stock: "blocks.vector_to_streams",
	Doc: `Sends each element of a vector to an output of its own.

	yk[n] = x[n][k]`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Params:   []block.Param{block.ItemSize, nstreams},
	Companions: []block.Companion{{
		ID: "blocks_vector_to_streams", Label: "Vector to Streams", Category: block.StreamOperators,
		Fields: nstreamsField, Inputs: streamsVector, Outputs: eachStream,
	}},
	Build: func(b *block.Builder) { deal(b, b.Int("nstreams")) },
})

var _ = block.Register(block.Family{
	Stock: "blocks.streams_to_stream",
	Doc: `Takes an item from each input in turn.

	y[n · nstreams + k] = xk[n]`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Inherits: block.Interpolator,
	Params:   []block.Param{block.ItemSize, nstreams},
	Companions: []block.Companion{{
		ID: "blocks_streams_to_stream", Label: "Streams to Stream", Category: block.StreamOperators,
		Fields: nstreamsField, Inputs: eachStream,
	}},
	Build: func(b *block.Builder) {
		b.Pace(block.Ratio(1, b.Int("nstreams")))
		gather(b, 1)
	},
})

var _ = block.Register(block.Family{
	Stock: "blocks.streams_to_vector",
	Doc: `Makes a vector of an item from each input.

	y[n][k] = xk[n]`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Params:   []block.Param{block.ItemSize, nstreams},
	Companions: []block.Companion{{
		ID: "blocks_streams_to_vector", Label: "Streams to Vector", Category: block.StreamOperators,
		Fields: nstreamsField, Inputs: eachStream, Outputs: streamsVector,
	}},
	Build: func(b *block.Builder) { gather(b, b.Int("nstreams")) },
})

// deal shares an input, whose vectors hold so many items, among nstreams outputs.
func deal(b *block.Builder, vector int64) {
	t, width := b.Element(b.Int("itemsize"))
	x, ways := b.Input(t, width*vector), int(b.Int("nstreams"))
	b.Outputs(width, ways, ways, func(port, _ int) block.Stream {
		return b.Apply(shape.Deal{Way: int64(port), Ways: int64(ways), Run: width}, t, x)
	})
}

// gather joins nstreams inputs into an output whose vectors hold so many items.
func gather(b *block.Builder, vector int64) {
	t, width := b.Element(b.Int("itemsize"))
	ways := int(b.Int("nstreams"))
	b.Output(b.Apply(shape.Gather{Run: width}, t, b.Inputs(t, width, ways, ways)...), width*vector)
}

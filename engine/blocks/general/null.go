package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

// streamItemSize is ItemSize under the name that a few stock blocks give it.
var streamItemSize = renamed(block.ItemSize, "sizeof_stream_item")

func renamed(p block.Param, name string) block.Param {
	p.Name = name
	return p
}

var _ = block.Register(block.Family{
	Stock: "blocks.null_source",
	Doc: `Gives zeros on each output.

	y[n] = 0`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Params:   []block.Param{streamItemSize},
	Companions: []block.Companion{{
		ID: "blocks_null_source", Label: "Null Source", Category: block.Misc, Source: true,
		Fields:  []block.Field{oneOrMore("num_outputs", "Outputs"), busField("bus_structure_source")},
		Outputs: []block.Socket{{Count: "${num_outputs}"}},
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("sizeof_stream_item"))
		b.Outputs(width, 1, block.MaxStreams, func(int, int) block.Stream {
			return b.Apply(shape.Map(shape.Call(kernels.File("null_source"))), t)
		})
	},
})

var _ = block.Register(block.Family{
	Stock:    "blocks.null_sink",
	Doc:      `Drops its inputs. A twin before it still computes its stream, but nothing is copied to or from the device.`,
	Variants: block.Only(block.Untyped, block.Untyped),
	Params:   []block.Param{streamItemSize},
	Companions: []block.Companion{{
		ID: "blocks_null_sink", Label: "Null Sink", Category: block.Misc, Sink: true,
		Fields: []block.Field{oneOrMore("num_inputs", "Inputs"), busField("bus_structure_sink")},
		Inputs: []block.Socket{{Count: "${num_inputs}"}},
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("sizeof_stream_item"))
		b.Inputs(t, width, 1, block.MaxStreams)
	},
})

// oneOrMore is the field that counts the streams of a block which usually has one.
func oneOrMore(id, label string) block.Field {
	field := block.StreamCount(id, label)
	field.Default = "1"
	return field
}

// busField says which ports Companion draws as one. It knows the field by its id.
func busField(id string) block.Field {
	return block.Field{ID: id, Label: "Bus Connections", Type: "raw", Default: "[[0,],]", Hide: "part"}
}

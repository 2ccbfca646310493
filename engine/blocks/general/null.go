package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.null_source",
	Doc: `Gives zeros on each output.

	y[n] = 0`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{streamItemSize},
	Companions: []family.Companion{{
		ID: "blocks_null_source", Label: "Null Source", Category: family.Misc, Source: true,
		Fields:  []family.Field{family.OneOrMore("num_outputs", "Outputs"), family.BusField("bus_structure_source")},
		Outputs: []family.Socket{{Count: "${num_outputs}"}},
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("sizeof_stream_item"))
		b.Outputs(width, 1, family.MaxStreams, func(int, int) family.Stream {
			return b.Apply(shape.Map{File: kernels.File("null_source")}, t)
		})
	},
})

var _ = family.Register(family.Family{
	Stock:    "blocks.null_sink",
	Doc:      `Drops its inputs. A twin before it still computes its stream, but nothing is copied to or from the device.`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{streamItemSize},
	Companions: []family.Companion{{
		ID: "blocks_null_sink", Label: "Null Sink", Category: family.Misc, Sink: true,
		Fields: []family.Field{family.OneOrMore("num_inputs", "Inputs"), family.BusField("bus_structure_sink")},
		Inputs: []family.Socket{{Count: "${num_inputs}"}},
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("sizeof_stream_item"))
		b.Inputs(t, width, 1, family.MaxStreams)
	},
})

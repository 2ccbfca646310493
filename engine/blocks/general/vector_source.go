package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var anyLength = &family.Range{Min: 0, Max: 1 << 28}

var _ = family.Register(family.Family{
	Stock: "blocks.vector_source",
	Doc: `Gives a list of elements, once or for ever. The list goes to the device once for each run.

	y[n] = data[n mod len(data)]

Its place in the list outlasts a restart. rewind() and set_data go back to the start.`,
	Differs: "Tags stay on their items after a rewind or a restart, and with vectors. They do not make the " +
		"block give whole lists at a time. A C++ object in a tag is kept for as long as the block is.",
	Variants: family.Suffixes("c f i s b"),
	Params: []family.Param{
		{Name: "data", Type: family.Out, Length: anyLength, Set: "set_data", Doc: "The elements."},
		{Name: "repeat", Type: family.Bool, Default: false, Set: "set_repeat", Doc: "Whether to start again at the end."},
		family.Vlen,
		{
			Name: "tags", Type: family.Object, Default: "()", Set: "set_data", SetOptional: true,
			Doc: "The gr.tag_t to put on each pass, with offsets in items from its start.",
		},
		{Name: "tag_offsets", Type: kernel.U64, Length: anyLength, Default: []float64{}, Hidden: true, Doc: "The tags' offsets."},
		{Name: "tag_bodies", Type: family.Text, Length: anyLength, Hidden: true, Doc: "The rest of each tag, serialized."},
		{Name: "rewind", Type: family.Bool, Default: false, Hidden: true, Doc: "Goes back to the start."},
	},
	Base: "streams.VectorSource", Methods: []string{"rewind()"},
	Companions: []family.Companion{{
		ID: "blocks_vector_source_x", Label: "Vector Source", Category: family.Misc, Source: true,
		Fields: []family.Field{
			{For: "data", ID: "vector", Label: "Vector", Type: "raw", Default: "(0, 0, 0)"},
			{For: "repeat", Default: "True"}, {For: "tags", Default: "[]"},
		},
	}, {
		ID: "analog_random_source_x", Label: "Random Source", Category: family.WaveformGenerators, Source: true,
		Doc: "A vector source of random whole numbers, from the minimum up to, but not including, the maximum.",
		Types: []family.Choice{
			{Option: "int", Twin: "vector_source_i"}, {Option: "short", Twin: "vector_source_s"}, {Option: "byte", Twin: "vector_source_b"},
		},
		Fields: []family.Field{
			{ID: "min", Label: "Minimum", Type: "int", Default: "0"},
			{ID: "max", Label: "Maximum", Type: "int", Default: "2"},
			{ID: "num_samps", Label: "Samples", Type: "int", Default: "1000"},
			{For: "repeat", Default: "True"},
		},
		Args:    map[string]string{"data": "numpy.random.randint(${min}, ${max}, ${num_samps}).tolist()", "vlen": "1", "tags": "()"},
		Imports: []string{"import numpy"},
	}},
	Build: buildVectorSource,
})

func buildVectorSource(b *family.Builder) {
	length, vlen := int64(b.Value("data").Len()), b.Int("vlen")
	items := length / vlen
	if items*vlen != length {
		b.Refuse("the length of data must be a multiple of vlen, %d, got %d", vlen, length)
	}
	// place counts the items since the start of the list, through all its passes.
	place := family.Carry(b, "place", func(last int64) int64 {
		switch {
		case b.Changed("data") || b.Changed("rewind") || items == 0:
			return 0
		case b.Changed("repeat") && !b.Bool("repeat") && b.Previous("repeat")[0] != 0:
			return (last + b.SinceChange.Ticks) % items
		}
		return last + b.SinceChange.Ticks
	})
	ahead := place - b.Start.Ticks
	b.Rate = family.Varying(1, 1, nil)
	if !b.Bool("repeat") || items == 0 {
		b.Rate.End = items - ahead
	}

	offsets, bodies := b.List("tag_offsets"), b.Value("tag_bodies").Texts
	b.Tags.Emit = func(from, to int64) (tags []family.Tag) {
		for i, offset := range offsets {
			passes := periodic{int64(min(real(offset), float64(family.Never))) - ahead, items}
			for at := passes.next(from); at < to; at += items {
				tags = append(tags, family.Tag{Offset: at, Value: family.Serialized(bodies[i])})
			}
		}
		return tags
	}

	b.Output(b.Apply(shape.Cyclic{List: b.Value("data").Data, First: ahead * vlen}, b.Out), vlen)
}

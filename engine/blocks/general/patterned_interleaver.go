package general

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.patterned_interleaver",
	Doc:   `Takes an item from each input that a pattern names, over and over. It gives only whole patterns.`,
	Differs: "Tags stay on their items. Stock leaves their offsets as they are, " +
		"which puts them on earlier items that most often have already gone.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{Name: "pattern", Type: kernel.I32, Length: &family.Range{Min: 1, Max: 1 << 20}, Range: portIndex, Doc: "The input of each output item."},
	},
	Example: family.Values{"pattern": family.List(0, 0, 1)},
	Companions: []family.Companion{{
		ID: "blocks_patterned_interleaver", Label: "Patterned Interleaver", Category: family.StreamOperators,
		Fields: []family.Field{{For: "pattern", Default: "[0,0,1,2]", Hide: "part"}},
		Inputs: []family.Socket{{Count: "${1 + max(pattern)}"}},
	}},
	Build: buildPatternedInterleaver,
})

func buildPatternedInterleaver(b *family.Builder) {
	pattern := family.Floats(b.List("pattern"))
	length, ways := int64(len(pattern)), int(slices.Max(pattern))+1
	// places lists where in the pattern each input's items go.
	places := make([][]int64, ways)
	for place, port := range pattern {
		places[int(port)] = append(places[int(port)], int64(place))
	}
	share := func(port int) int64 { return int64(len(places[port])) }
	b.Rate = family.Varying(1, 1, func(port int, ticks int64) int64 { return kernel.CeilDiv(ticks, length) * share(port) })
	b.Rate.Multiple = length
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		return []family.Tag{tag.To(0, tag.Offset/share(tag.Port)*length+places[tag.Port][tag.Offset%share(tag.Port)])}
	})

	sources := make([]float64, 3*length)
	for port := range places {
		for rank, place := range places[port] {
			copy(sources[3*place:], []float64{float64(port), float64(share(port)), float64(rank)})
		}
	}
	t, width := b.Element(b.Int("itemsize"))
	b.Effort = 4
	interleave := shape.Indexed{
		Func: shape.Call(kernels.File("patterned_interleaver"), kernel.Const(width), kernel.Const(length),
			kernel.Table("sources", kernel.I32, family.Reals(sources))),
		Footprint: func(port int, out kernel.Span) kernel.Span {
			return out.Rows(length * width).Times(share(port) * width)
		},
	}
	b.Output(b.Apply(interleave, t, b.Inputs(t, width, ways, ways)...), width)
}

package general

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock:    "blocks.stream_mux",
	Doc:      `Takes so many items from each input in turn, with their tags. It ends when the input whose turn it is has ended.`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{
			Name: "lengths", Type: kernel.I64, Length: &family.Range{Min: 1, Max: family.MaxStreams},
			Range: &family.Range{Min: 0, Max: math.MaxInt32}, Doc: "The items in each input's turn.",
		},
	},
	Example: family.Values{"lengths": family.List(4)},
	Companions: []family.Companion{{
		ID: "blocks_stream_mux", Label: "Stream Mux", Category: family.StreamOperators,
		Fields:  []family.Field{{For: "lengths", Default: "(1, 1)"}, family.StreamCount("num_inputs", "Inputs")},
		Inputs:  []family.Socket{{Count: "${num_inputs}"}},
		Asserts: []string{"${num_inputs == len(lengths)}"},
	}},
	Build: buildStreamMux,
})

func buildStreamMux(b *family.Builder) {
	t, width := b.Element(b.Int("itemsize"))
	x, lengths := b.Inputs(t, width, 1, family.MaxStreams), b.List("lengths")
	starts := []complex128{0}
	for i, length := range lengths {
		starts = append(starts, starts[i]+length)
	}
	round := int64(real(starts[len(lengths)]))
	if round == 0 {
		b.Refuse("lengths must not all be zero, got %d zeros", len(lengths))
		return
	}
	if b.Wiring.Inputs > 0 && len(x) != len(lengths) {
		b.Refuse("lengths must have an entry for each of the %d inputs, got %d", len(x), len(lengths))
		return
	}
	segment := func(port int) (start, length int64) { return int64(real(starts[port])), int64(real(lengths[port])) }
	// A restart goes on in the middle of a round.
	phase := b.EarlierRuns % round
	// supplied is how many of the first items of the output come from one input, counting from the start of a round.
	supplied := func(port int, items int64) int64 {
		start, length := segment(port)
		return items/round*length + min(max(items%round-start, 0), length)
	}
	required := func(port int, ticks int64) int64 { return supplied(port, ticks+phase) - supplied(port, phase) }
	b.Rate = family.Varying(1, 1, required)
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		start, length := segment(tag.Port)
		item := tag.Offset + supplied(tag.Port, phase)
		return []family.Tag{tag.To(0, item/length*round+start+item%length-phase)}
	})

	b.Effort = 4
	mux := shape.Indexed{
		Func: shape.Call(kernels.File("stream_mux"), kernel.Const(width), kernel.Const(int64(len(x))), kernel.Const(round),
			kernel.Integer("phase", phase), kernel.Table("starts", kernel.I64, starts)),
		Footprint: func(port int, out kernel.Span) kernel.Span {
			items := out.Rows(width)
			return kernel.Span{Lo: required(port, items.Lo), Hi: required(port, items.Hi)}.Times(width)
		},
	}
	b.Output(b.Apply(mux, t, x...), width)
}

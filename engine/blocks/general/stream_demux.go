package general

import (
	"math"
	"sort"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock:    "blocks.stream_demux",
	Doc:      `Gives so many items to each output in turn, with their tags.`,
	Differs:  "It refuses to start with fewer outputs than lengths, where stock writes to other memory.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{
			Name: "lengths", Type: kernel.I64, Length: &family.Range{Min: 1, Max: family.MaxStreams},
			Range: &family.Range{Min: 0, Max: math.MaxInt32}, Doc: "The items in each output's turn.",
		},
	},
	Example: family.Values{"lengths": family.List(4)},
	Companions: []family.Companion{{
		ID: "blocks_stream_demux", Label: "Stream Demux", Category: family.StreamOperators,
		Fields:  []family.Field{{For: "lengths", Default: "(1, 1)"}, family.StreamCount("num_outputs", "Outputs")},
		Outputs: []family.Socket{{Count: "${num_outputs}"}},
		Asserts: []string{"${num_outputs == len(lengths)}"},
	}},
	Build: buildStreamDemux,
})

// A demultiplexer's ticks are its input items.
func buildStreamDemux(b *family.Builder) {
	lengths, outputs := family.Floats(b.List("lengths")), b.Wiring.Outputs
	if outputs > 0 && outputs < len(lengths) {
		b.Refuse("lengths must have an entry for each of the %d outputs, got %d", outputs, len(lengths))
		return
	}
	// Each output's turn ends where the next one's starts. An output that has no length gets no items.
	starts := make([]int64, max(outputs, len(lengths))+1)
	for port := range len(starts) - 1 {
		if starts[port+1] = starts[port]; port < len(lengths) {
			starts[port+1] += int64(lengths[port])
		}
	}
	round := starts[len(lengths)]
	if round == 0 {
		b.Refuse("lengths must not all be zero, got %d zeros", len(lengths))
		return
	}
	// A restart goes on in the middle of a round.
	phase := b.EarlierRuns % round
	// dealt is how many of the first items of the input go to one output, counting from the start of a round.
	dealt := func(port int, items int64) int64 {
		length := starts[port+1] - starts[port]
		return items/round*length + min(max(items%round-starts[port], 0), length)
	}
	produced := func(port int, ticks int64) int64 { return dealt(port, ticks+phase) - dealt(port, phase) }
	b.Rate = family.OneForOne()
	b.Rate.PerOutput = produced
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		port := sort.Search(len(lengths), func(port int) bool { return starts[port+1] > (tag.Offset+phase)%round })
		return []family.Tag{tag.To(port, produced(port, tag.Offset))}
	})

	t, width := b.Element(b.Int("itemsize"))
	x := b.Input(t, width)
	b.Outputs(width, 1, family.MaxStreams, func(port, _ int) family.Stream {
		length := starts[port+1] - starts[port]
		if length == 0 {
			return b.Apply(shift(noPort, 0, width), t, x)
		}
		turns := shape.Splice{Period: length * width, Stride: round * width, Origin: (starts[port] - phase) * width, Lead: dealt(port, phase) * width}
		return b.Apply(turns, t, x)
	})
}

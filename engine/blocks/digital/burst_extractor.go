package digital

import (
	"gocuda/engine/blocks/general"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const maxBurst = 1 << 24

var burstItems = &family.Range{Min: 0, Max: maxBurst}

var _ = family.Register(family.Family{
	Stock: "gocuda.burst_extractor",
	Doc: `Cuts bursts out of its first input, where its second, a byte for each item, is not zero.

A burst is a run of the trigger with the items before and after it. Bursts that touch become one. With a fixed length,
a burst begins before a run does, and a run counts only if no other has begun less than that length before it.

The first item of each burst gets a length tag, and a tag burst_offset with its index in the input. Incoming tags are
dropped. A burst that is open when an input ends is given as far as it goes, or with a fixed length is filled with
zeros, as it is before the start. One that is open at lock() goes on after unlock(), where indices count from 0 again, so
its burst_offset is negative. If the lock loses input, it is closed there, as at the end. One that is open at stop() is lost.`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{Name: "min_length", Type: kernel.I64, Range: &family.Range{Min: 1, Max: maxBurst}, Default: 1, Doc: "Shorter runs of the trigger are ignored."},
		{
			Name: "max_length", Type: kernel.I64, Range: &family.Range{Min: 1, Max: maxBurst}, Default: 1 << 16,
			Doc: "A longer burst is given in pieces of this length.",
		},
		{Name: "before", Type: kernel.I64, Range: burstItems, Default: 0, Doc: "Items to give before a run."},
		{Name: "after", Type: kernel.I64, Range: burstItems, Default: 0, Doc: "Items to give after a run."},
		{Name: "length", Type: kernel.I64, Range: burstItems, Default: 0, Doc: "If not 0, the length of every burst, in place of max_length and after."},
		{Name: "len_tag_key", Type: family.Text, Default: "packet_len", Doc: "The key of the length tags."},
	},
	Companions: []family.Companion{{
		ID: "burst_extractor", Label: "Burst Extractor", Category: family.PacketOperators,
		Fields: []family.Field{{For: "length", Label: "Fixed Length"}, {For: "len_tag_key", Label: "Length Tag Key"}},
		Inputs: []family.Socket{{}, {Label: "trigger", Type: "byte", Vlen: "1"}},
	}},
	Build: buildBurstExtractor,
})

func buildBurstExtractor(b *family.Builder) {
	t, width := b.Element(b.Int("itemsize"))
	least, fixed, bound := b.Int("min_length"), b.Int("length"), "max_length"
	if fixed > 0 {
		bound = "length"
	}
	if b.Int(bound)*b.Int("itemsize") > family.MaxItemBytes {
		b.Refuse("%s must span at most %d bytes, got %d items of %d", bound, family.MaxItemBytes, b.Int(bound), b.Int("itemsize"))
	}
	in := b.MixedInputs(2, 2, family.Item{Type: t, Width: width}, family.Item{Type: kernel.U8, Width: 1})
	b.Packet = b.Int(bound)

	// A run shows from its min_length-th item on.
	window := shape.Sliding{Func: shape.Sum(), First: 1 - least, Len: least, Width: 1, Horizon: shape.NoHorizon}
	count := b.Apply(window, kernel.I32, b.Apply(atLeast(1), kernel.I32, in[1]))
	join := shape.JoinPackets()
	lead := least - 1 + b.Int("before")
	join.LooksBack = (lead + b.Int(bound) + 1) * width
	c := burstCutter{
		burstState: carryBursts(b, general.FindEdges(b, b.Apply(atLeast(least), kernel.U8, count))),
		bursts:     b.ForPackets(join, family.Item{Type: t, Width: width}, in[0]),
		key:        b.Text("len_tag_key"), length: b.Int(bound), lead: lead, after: b.Int("after"),
	}
	b.Output(c.bursts, width)
	if b.Frame(1, 1, c.nextBurst); fixed > 0 {
		b.Framing.Next = c.nextOfFixedLength
	}
	b.Framing.Surveyed, b.Tags.Framed = 1, false
}

func atLeast(least int64) shape.Map {
	return shape.Map(shape.Call(kernels.File("burst_extractor"), kernel.Integer("least", least)))
}

// burstCutter makes packets of bursts, from the edges at which runs show and end.
type burstCutter struct {
	*burstState
	bursts family.Stream
	key    string
	// A burst begins lead items before its run shows.
	length, lead, after int64
}

type burstState struct {
	// left is what has yet to be given of the present burst. While its run lasts, it has no end.
	left kernel.Span
	// lastOnset is where the last run showed.
	lastOnset int64
	// edges are those that have yet to be followed, and last is the one before them.
	edges *[]general.Edge
	last  general.Edge
	// gaps are where locks have lost input, and have yet to be passed. No burst has items before first, where the last ended.
	gaps  []kernel.Span
	first int64
}

// carryBursts returns the state of a run, which takes up the last one's if it continues that.
func carryBursts(b *family.Builder, edges *[]general.Edge) *burstState {
	return family.Carry(b, "bursts", func(before *burstState) *burstState {
		switch {
		case b.Start.Ticks > 0:
			return before
		case b.Context.Restart:
			// The inputs must have come equally far. Items beyond the trigger's belong to no burst.
			items, triggers := b.Context.At.Consumed(0), b.Context.At.Ticks
			return before.from(items, edges).withGap(items != triggers, min(triggers-items, 0))
		case b.Wiring.Continues:
			return before.from(0, edges).withGap(b.Wiring.Gap, 0)
		}
		return &burstState{lastOnset: -family.Never, first: -family.Never, edges: edges, last: general.Edge{Tick: -1}}
	})
}

// from returns the state as a run sees it whose item 0 is this one's item first. Later edges are of items that are lost.
func (s burstState) from(first int64, edges *[]general.Edge) *burstState {
	s.left, s.lastOnset, s.last.Tick = kernel.Span{Lo: s.left.Lo - first, Hi: s.left.Hi - first}, s.lastOnset-first, s.last.Tick-first
	latest := s.last
	for _, edge := range *s.edges {
		if edge.Tick -= first; edge.Tick < 0 {
			*edges, latest = append(*edges, edge), edge
		}
	}
	// The device's first edge rises. If the trigger is still on, that is at 0 too, and undoes this one.
	if latest.Rises || latest.Tick > 0 {
		*edges = append(*edges, general.Edge{})
	}
	gaps := s.gaps
	s.edges, s.gaps, s.first = edges, nil, s.first-first
	for _, gap := range gaps {
		s.gaps = append(s.gaps, kernel.Span{Lo: gap.Lo - first, Hi: gap.Hi - first})
	}
	return &s
}

// withGap notes, if input was lost, that the last run's streams end at an item.
func (s *burstState) withGap(lost bool, end int64) *burstState {
	if lost {
		s.gaps = append(s.gaps, kernel.Span{Lo: end})
	}
	return s
}

// inStep is the Framer's, with an end at the next gap.
func (s *burstState) inStep(f *family.Framer) (known int64, ended bool) {
	if len(s.gaps) > 0 {
		return s.gaps[0].Lo, true
	}
	return f.InStep()
}

// passGap goes on after a gap, with no burst open.
func (s *burstState) passGap() {
	s.first, s.gaps = s.gaps[0].Hi, s.gaps[1:]
	s.left = kernel.Span{Lo: s.first, Hi: s.first}
	for len(*s.edges) > 0 && ((*s.edges)[0].Tick < s.first || !(*s.edges)[0].Rises) {
		s.passEdge()
	}
}

func (s *burstState) passEdge() { s.last, *s.edges = (*s.edges)[0], (*s.edges)[1:] }

// give enters a burst. It has zeros before the stream's start or a gap, and from item known on.
func (c burstCutter) give(f *family.Framer, burst kernel.Span, known int64) bool {
	start := min(max(burst.Lo, c.first), burst.Hi)
	made := f.Add(c.bursts, start-burst.Lo, nil, kernel.Span{Lo: start, Hi: start})
	made.Hi = f.Add(c.bursts, burst.Hi-start, nil, kernel.Span{Lo: start, Hi: min(burst.Hi, known)}).Hi
	f.Tag(family.Tag{Offset: made.Lo, Key: "burst_offset", Value: burst.Lo})
	f.TagLength(c.key, made)
	f.Take(0, min(burst.Hi, known))
	return true
}

// await drops the items before first, which no burst will have, and waits for more than are known. At a gap it goes on.
func (c burstCutter) await(f *family.Framer, first, known int64) bool {
	if len(c.gaps) > 0 {
		c.passGap()
		return true
	}
	f.Take(0, min(first, known))
	f.Take(1, known)
	return f.BothHave(known + 1)
}

func (c burstCutter) nextBurst(f *family.Framer) bool {
	known, ended := c.inStep(f)
	// The burst is whole once no later run can touch it.
	whole := false
	for !whole && len(*c.edges) > 0 && (*c.edges)[0].Tick < known {
		switch edge := (*c.edges)[0]; {
		case !edge.Rises:
			c.left.Hi = edge.Tick + c.after
		case edge.Tick-c.lead <= c.left.Hi:
			c.left.Hi = family.Never
		case c.left.Empty():
			c.left = kernel.Span{Lo: edge.Tick - c.lead, Hi: family.Never}
		default:
			whole = true
			continue
		}
		c.passEdge()
	}
	whole = whole || ended || c.left.Hi < known-c.lead
	piece := kernel.Span{Lo: c.left.Lo, Hi: min(c.left.Hi, known, c.left.Lo+c.length)}
	switch {
	case piece.Len() == c.length || whole && !piece.Empty():
		c.left.Lo = piece.Hi
		return c.give(f, piece, known)
	case c.left.Empty():
		return c.await(f, known-c.lead, known)
	}
	return c.await(f, c.left.Lo, known)
}

func (c burstCutter) nextOfFixedLength(f *family.Framer) bool {
	known, ended := c.inStep(f)
	for ; c.left.Empty() && len(*c.edges) > 0 && (*c.edges)[0].Tick < known; c.passEdge() {
		if edge := (*c.edges)[0]; edge.Rises && edge.Tick != c.last.Tick {
			if edge.Tick-c.lastOnset >= c.length {
				c.left = kernel.Span{Lo: edge.Tick - c.lead, Hi: edge.Tick - c.lead + c.length}
			}
			c.lastOnset = edge.Tick
		}
	}
	switch burst := c.left; {
	case burst.Empty():
		return c.await(f, known-c.lead, known)
	case burst.Hi <= known || ended:
		c.left = kernel.Span{}
		return c.give(f, burst, known)
	}
	return c.await(f, c.left.Lo, known)
}

package digital

import (
	"math"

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
zeros, as it is before the start. One that is open at stop() or lock() is lost.`,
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
	// Tick n decides whether item n − delay is kept. By then any run that covers the item has reached min_length.
	delay := least - 1 + b.Int("before")

	// within outputs 1 where the count of set flags, among the last ones, is from low to high.
	within := func(flags family.Stream, last, low, high int64) family.Stream {
		count := b.Apply(shape.Sliding{Func: shape.Sum(), First: 1 - last, Len: last, Width: 1}, kernel.I32, flags)
		return b.Apply(between(low, high), kernel.I32, count)
	}
	edges := func(flags family.Stream, out kernel.Type, falls int64) family.Stream {
		edge := shape.Call(kernels.File("burst_edge"), kernel.Const(falls))
		return b.Apply(shape.Window{Func: edge, Step: 1, First: -1, Len: 2}, out, flags)
	}
	runs := within(b.Apply(between(1, 255), kernel.I32, b.Padded(in[1], 1)), least, least, least)
	var claimed family.Stream
	items, tail := kernel.Span{Hi: b.InputEnd()}, delay+1
	if fixed > 0 {
		onsets := edges(runs, kernel.I32, 0)
		lone := b.Apply(shape.Map(general.Bitwise("&")), kernel.I32, onsets, within(onsets, fixed, 1, 1))
		claimed, items, tail = within(lone, fixed, 1, 1), kernel.Span{Lo: -delay, Hi: family.Never}, fixed
	} else {
		claimed = within(runs, delay+1+b.Int("after"), 1, family.Never)
	}
	inside := shape.Call(kernels.File("burst_inside"), kernel.Index, kernel.Integer("first", items.Lo+delay), kernel.Integer("end", items.Hi+delay))
	kept := b.Apply(shape.Map(inside), kernel.U8, claimed)

	b.Gated(1, 1, 1)
	b.Tags.Policy, b.Tags.Move = family.Dropped, nil
	b.NoHistory = true // The cutter begins each run with no burst open.
	b.Flush(tail)
	b.Packet = b.Int(bound)
	cutter := family.PerRun(b, "cutter", burstCutter{key: b.Text("len_tag_key"), most: b.Int(bound), delay: delay})
	changes := edges(kept, kernel.F32, 1)
	b.OnEvent(changes, changes, 1, cutter.edge)
	b.DataDependent.HoldBack = cutter.settle

	elements := b.Apply(shape.Spread{Func: shape.Call(kernels.File("burst_elements")), By: width}, kernel.U8, kept)
	b.Output(b.Gate(elements, b.Apply(shape.Shift{By: -delay * width}, t, b.Padded(in[0], width))), width)
}

func between(low, high int64) shape.Map {
	return shape.Map(shape.Call(kernels.File("burst_between"), kernel.Integer("low", low), kernel.Integer("high", min(high, math.MaxInt32))))
}

// burstCutter tags bursts, from the ticks at which they open and close.
type burstCutter struct {
	key         string
	most, delay int64
	open        bool
	// since is the first tick that no length tag covers yet, and tagged counts the output items that are covered.
	since, tagged int64
}

// cut tags the open burst up to a tick. It leaves a remainder of fewer than least items untagged.
func (c *burstCutter) cut(tick, least int64) (tags []family.Tag) {
	for c.open && tick-c.since >= least {
		length := min(tick-c.since, c.most)
		tags = append(tags,
			family.Tag{Offset: c.tagged, Key: c.key, Value: length},
			family.Tag{Offset: c.tagged, Key: "burst_offset", Value: c.since - c.delay})
		c.since, c.tagged = c.since+length, c.tagged+length
	}
	return tags
}

func (c *burstCutter) edge(tick int64, _ []float64) []family.Tag {
	tags := c.cut(tick, 1)
	c.open, c.since = !c.open, tick
	return tags
}

func (c *burstCutter) settle(ticks int64) (int64, []family.Tag) {
	tags := c.cut(ticks, c.most)
	return c.tagged, tags
}

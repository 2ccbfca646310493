package digital

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var burstPadding = &family.Range{Min: 0, Max: 1 << 23}

var _ = family.Register(family.Family{
	Stock: "digital.burst_shaper",
	Doc: `Ramps each packet up and down, and puts zeros before and after it.

The first half of the taps ramps up, and the second down. An odd count's middle tap is in both. They multiply the packet's own
ends, or else phasing symbols, +1 and −1 in turn, that are added there. Items between packets are dropped.

The tags of a packet's first item go to the first item of the burst, with its new length. Others stay with their items.`,
	Differs: "A length below 1 is a fault, where stock repeats an empty burst for ever or crashes. Zeros after a packet that has no ramp " +
		"come at once, where stock waits for another item. Dropped items are not logged. Negative padding and an empty key are refused.",
	Variants: family.Suffixes("ff cc"),
	Params: []family.Param{
		{Name: "taps", Type: family.In, Length: &family.Range{Min: 0, Max: family.MaxTaps}, Doc: "The window, whose halves are the ramps."},
		{Name: "pre_padding", Type: kernel.I32, Range: burstPadding, Default: 0, Get: "pre_padding", Doc: "Zeros before each burst."},
		{Name: "post_padding", Type: kernel.I32, Range: burstPadding, Default: 0, Get: "post_padding", Doc: "Zeros after each burst."},
		{Name: "insert_phasing", Type: family.Bool, Default: false, Doc: "Whether the ramps are added symbols."},
		family.LengthKey("length_tag_name", "packet_len"),
		{Name: "prefix_length", Type: kernel.I32, Default: 0, Hidden: true, Get: "prefix_length", Doc: "Items added before each packet."},
		{Name: "suffix_length", Type: kernel.I32, Default: 0, Hidden: true, Get: "suffix_length", Doc: "Items added after each packet."},
	},
	Companions: []family.Companion{{
		ID: "digital_burst_shaper_xx", Label: "Burst Shaper", Category: family.PacketOperators,
		Fields: []family.Field{
			{For: "taps", ID: "window", Label: "Window Taps", Default: "([])"},
			{For: "insert_phasing", Label: "Insert Phasing Symbols", Type: "enum", Options: []string{"False", "True"}, Labels: []string{"No", "Yes"}},
			{For: "length_tag_name", Label: "Length Tag Key", Default: `"packet_len"`},
		},
	}},
	Build: buildBurstShaper,
})

func buildBurstShaper(b *family.Builder) {
	taps := b.List("taps")
	ramp, phasing := (len(taps)+1)/2, int64(0)
	// The zero is there since a table cannot be empty.
	ramps := append(append(taps[:ramp:ramp], taps[len(taps)/2:]...), 0)
	s := burstShaper{shapedPacket: family.PerBlock(b, "packet", shapedPacket{}), key: b.Key("length_tag_name"), ramp: int64(ramp)}
	if b.Bool("insert_phasing") {
		phasing, s.ramp = s.ramp, 0
		for i := 1; i < ramp; i += 2 {
			ramps[i], ramps[ramp+i] = -ramps[i], -ramps[ramp+i]
		}
	}
	s.prefix, s.suffix = b.Int("pre_padding")+phasing, b.Int("post_padding")+phasing
	b.Derive("prefix_length", float64(s.prefix))
	b.Derive("suffix_length", float64(s.suffix))

	shaper := shape.Call(kernels.File("burst_shaper"),
		kernel.Table("ramps", b.In, ramps), kernel.Integer("ramp", int64(ramp)), kernel.Integer("phasing", phasing))
	s.bursts = b.ForPackets(shape.Packets{Func: shaper}, family.Item{Type: b.Out, Width: 1}, b.Input(b.In, 1))
	b.Output(s.bursts, 1)
	b.Frame(1, 1, s.next)
}

// shapedPacket is the input's present packet, of which so many items are done. It goes on from one run to the next.
type shapedPacket struct{ length, done int64 }

// burstShaper gives each burst in pieces, as its items come.
type burstShaper struct {
	*shapedPacket
	bursts family.Stream
	key    string
	// prefix and suffix are the items that are added. ramp is how many of the packet's own are multiplied at each end, at most.
	prefix, suffix, ramp int64
}

func (s burstShaper) next(f *family.Framer) bool {
	in := &f.Inputs[0]
	if s.done == s.length && !s.begin(f) || !f.Has(0, in.Next+1) {
		return false
	}
	p := f.Take(0, min(in.Arrived, in.Next+min(s.length-s.done, family.LongestPiece)))
	var before, after int64
	if s.done == 0 {
		before = s.prefix
	}
	if s.done+p.Len() == s.length {
		after = s.suffix
	}
	made := f.Add(s.bursts, before+p.Len()+after, []int64{before, s.done, s.length, min(s.ramp, s.length/2)}, p.Span)
	for _, tag := range p.Tags {
		place := tag.Offset - p.Lo
		if place > 0 {
			place += before
		}
		if tag.Key != s.key {
			f.Tag(tag.To(0, made.Lo+place))
		}
	}
	s.done += p.Len()
	return true
}

// begin drops the items up to the next packet, and tags its burst. As in stock, the first of several length tags holds.
func (s burstShaper) begin(f *family.Framer) bool {
	if !f.Align(0, s.key) {
		return false
	}
	tags := f.Inputs[0].Tags
	for tags[0].Key != s.key {
		tags = tags[1:]
	}
	switch length, whole := tags[0].Integer(); {
	case !whole:
		f.Fail("the %q tag on item %d must hold a whole number", s.key, tags[0].Offset)
	case length < 1 || length > math.MaxInt32:
		f.Fail("the %q tag on item %d must hold a length from 1 to %d, got %d", s.key, tags[0].Offset, math.MaxInt32, length)
	default:
		*s.shapedPacket = shapedPacket{length: length}
		f.Tag(family.Tag{Offset: f.Made(s.bursts), Key: s.key, Value: s.prefix + length + s.suffix, Source: "burst_shaper"})
	}
	return f.Err == nil
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var byteBits = &family.Range{Min: 1, Max: 8}

var _ = family.Register(family.Family{
	Stock: "blocks.repack_bits",
	Doc: `Takes the lowest k bits of each byte, and gives them l to a byte.

	y[n] = bits n·l to (n + 1)·l − 1 of x

With a tsb_tag_key it repacks each packet by itself, and tags it with its new length. New k and l then hold from the
next packet on, and otherwise from the next output byte.`,
	Differs: "Every packet starts at its first bit, where stock with align_output skips as many as it used of the byte before. " +
		"Tags keep their place in a packet and across a change; stock's drift. " +
		"Bytes outside a packet are dropped, where stock fails, and a packet may be longer than any buffer.",
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "k", Type: kernel.I64, Range: byteBits, Set: "set_k_and_l", Doc: "Bits in each input byte."},
		{Name: "l", Type: kernel.I64, Range: byteBits, Default: 8, Set: "set_k_and_l", Doc: "Bits in each output byte."},
		{Name: "tsb_tag_key", Type: family.Text, Default: "", Doc: "The key of the tags that give each packet's length, if any."},
		{
			Name: "align_output", Type: family.Bool, Default: false,
			Doc: "Whether a packet's last bits are dropped if they fill no byte. Otherwise zeros fill it.",
		},
		{Name: "endianness", Type: kernel.I32, Enum: endianness, Default: lsbFirst, Doc: "Which end of a byte comes first."},
		{Name: "packet_length", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 1<<31 - 1}, Default: 0, Hidden: true},
	},
	Companions: []family.Companion{{
		ID: "blocks_repack_bits_bb", Label: "Repack Bits", Category: family.ByteOperators,
		Fields: []family.Field{
			{For: "k", Label: "Bits per Input Byte", Default: "1"},
			{For: "l", Label: "Bits per Output Byte"},
			{For: "tsb_tag_key", ID: "len_tag_key", Label: "Length Tag Key", Default: `""`, Hide: "part"},
			{For: "align_output", Hide: "part"},
			{For: "endianness", Type: "enum", Hide: "part", Labels: []string{"MSB", "LSB"}},
		},
	}},
	Build: func(b *family.Builder) {
		order, repack := b.Int("endianness"), repackStream
		if b.Text("tsb_tag_key") != "" {
			repack = repackPackets
		}
		b.Effort = 8
		step := repack(b, word{b.Int("k"), order}, word{b.Int("l"), order}).shape(kernel.Integer)
		// After a change, an output may start in bytes that have already been consumed.
		step.Retain = int64(byteBits.Max)
		b.Through(step, 1)
	},
})

// repackStream continues from the bit at which the last recipe stopped, or from the next byte if the new k is too small.
func repackStream(b *family.Builder, in, out word) regrouping {
	r := family.Carry(b, "regrouping", func(last regrouping) regrouping {
		var bit int64
		if b.Start.Ticks > 0 {
			stopped := last.start(b.Start.Ticks)
			bit = stopped/last.in.bits*in.bits + min(stopped%last.in.bits, in.bits)
		}
		return regrouping{in, out, bit - b.Start.Ticks*out.bits, family.Never}
	})
	b.Rate = family.Varying(out.bits, in.bits, r.required)
	b.MoveTags(func(tag family.Incoming) []family.Tag { return []family.Tag{tag.To(0, r.nearest(tag.Offset))} })
	return r
}

// packet is the input from first up to the regrouping's end, and the outputs that it becomes.
type packet struct {
	regrouping
	first   int64
	outputs kernel.Span
}

// repackPackets outputs a packet once all of it has arrived, and then drops its input until a tag starts another.
func repackPackets(b *family.Builder, in, out word) regrouping {
	key, at, first := b.Text("tsb_tag_key"), b.Start.Ticks, b.Start.Consumed(0)
	p := family.Carry(b, "packet", func(last packet) packet {
		switch {
		case b.Initial() || b.Context.Restart:
			return packet{regrouping: regrouping{in: in, out: out}}
		case !b.Changed("packet_length") || first < last.end:
			return last
		}
		length := b.Int("packet_length")
		count := kernel.CeilDiv(length*in.bits, out.bits)
		if b.Bool("align_output") {
			count = length * in.bits / out.bits
		}
		return packet{regrouping{in, out, first*in.bits - at*out.bits, first + length}, first, kernel.Span{Lo: at, Hi: at + count}}
	})
	b.OnTag(key, func(length family.Value) family.Values { return family.Values{"packet_length": length} })
	b.Rate = family.Varying(out.bits, in.bits, func(_ int, ticks int64) int64 {
		switch {
		case ticks > p.outputs.Hi:
			return family.Never
		case ticks > p.outputs.Lo:
			return p.end
		}
		return p.first
	})
	b.Tags.Emit = func(from, _ int64) []family.Tag {
		if from != p.outputs.Lo {
			return nil
		}
		return []family.Tag{{Offset: from, Key: key, Value: p.outputs.Len()}}
	}
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		if tag.Key == key || tag.Offset >= p.end || p.outputs.Empty() {
			return nil
		}
		return []family.Tag{tag.To(0, min(p.nearest(tag.Offset), p.outputs.Hi-1))}
	})
	return p.regrouping
}

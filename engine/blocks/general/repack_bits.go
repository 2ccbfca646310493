package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var byteBits = &family.Range{Min: 1, Max: 8}

var _ = family.Register(family.Family{
	Stock: "blocks.repack_bits",
	Doc: `Takes the lowest k bits of each byte, and gives them l to a byte.

	y[n] = bits n·l to (n + 1)·l − 1 of x

With a tsb_tag_key it repacks each packet by itself, and tags it with its new length. New k and l then hold for each
packet that has yet to arrive in full, and otherwise from the next output byte.`,
	Differs: "Every packet starts at its first bit, where stock with align_output skips as many as it used of the byte before. " +
		"Tags keep their place in a packet and across a change; stock's drift.",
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
		in, out := word{b.Int("k"), b.Int("endianness")}, word{b.Int("l"), b.Int("endianness")}
		if key := b.Text("tsb_tag_key"); key != "" {
			repackPackets(b, key, in, out)
			return
		}
		b.Effort = 8
		step := repackStream(b, in, out).shape(kernel.Integer)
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
		return regrouping{in, out, bit - b.Start.Ticks*out.bits}
	})
	b.Rate = family.Varying(out.bits, in.bits, r.required)
	b.MoveTags(func(tag family.Incoming) []family.Tag { return []family.Tag{tag.To(0, r.nearest(tag.Offset))} })
	return r
}

func repackPackets(b *family.Builder, key string, in, out word) {
	k, l, aligned := in.bits, out.bits, b.Bool("align_output")
	repack := shape.Call(kernels.File("repack_bits"))
	repack.Defines = kernel.Defines{"K": k, "L": l, "WORDS": kernel.CeilDiv(k-kernel.GCD(k, l)+l, k), "MSB_FIRST": lsbFirst - in.order}
	y := b.ForPackets(shape.Packets{Func: repack}, family.Item{Type: b.Out, Width: 1}, b.Input(b.In, 1))
	b.Output(y, 1)
	b.FrameTagged(l, k, key, func(f *family.Framer, p family.Packet) {
		count := kernel.CeilDiv(p.Len()*k, l)
		if aligned {
			count = p.Len() * k / l
		}
		made := f.Add(y, count, nil, p.Span)
		for _, tag := range p.Tags {
			if nearest := ((tag.Offset-p.Lo)*k + l/2) / l; tag.Key != key && !made.Empty() {
				f.Tag(tag.To(0, min(made.Lo+nearest, made.Hi-1)))
			}
		}
		f.TagLength(key, made)
	})
	b.Tags.Policy = family.Moved // stock leaves them to the scheduler
}

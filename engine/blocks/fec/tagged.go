package fec

import (
	"cmp"
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	mtu = family.Param{
		Name: "mtu", Type: kernel.I32, Range: &family.Range{Min: 1, Max: math.MaxInt32}, Default: 1500,
		Doc: "The most bytes that a packet may hold without its code.",
	}
	taggedParams = []family.Param{
		family.LengthKey("lengthtagname", "packet_len"), mtu,
		// For calculate_output_stream_length: the items of a word and of a tail, in and out, and the most words.
		hidden(family.Param{Name: "packet_sizes", Type: kernel.I64, Length: &family.Range{Min: 5, Max: 5}}),
	}
	taggedFields = []family.Field{
		{For: "lengthtagname", ID: "lentagname", Label: "Length Tag Name", Default: `"pkt_len"`}, {For: "mtu", Label: "MTU (bytes)"},
	}
)

const (
	packetsDoc = " One launch serves many packets.\n\nA packet is one frame of a convolutional or a polar code, and any number of " +
		"the others' words. What exceeds the code's frame_size is dropped, except by the LDPC codes."
	taggedDiffers = ownCodes + " Nothing beyond a packet's end is read, and its tags stay inside it. A packet above the MTU is a " +
		"fault, where stock hangs. So is one that ends inside a word of a block code."
)

var _ = encoders.register(family.Family{
	Stock:   "fec.tagged_encoder",
	Doc:     "Encodes each packet of a tagged stream." + packetsDoc,
	Differs: taggedDiffers,
	Params:  taggedParams,
	Base:    "codes.TaggedEncoder",
	Build:   func(b *family.Builder) { encoders.packets(b) },
}, "fec_tagged_encoder", "FEC Tagged Encoder", taggedFields...)

var _ = decoders.register(family.Family{
	Stock:   "fec.tagged_decoder",
	Doc:     "Decodes each packet of a tagged stream." + packetsDoc,
	Differs: taggedDiffers + " A terminated packet gives no bits for its tail and padding, in any release.",
	Params:  taggedParams,
	Base:    "codes.TaggedDecoder",
	Build:   func(b *family.Builder) { decoders.packets(b) },
}, "fec_tagged_decoder", "FEC Tagged Decoder", taggedFields...)

// packets builds a block that takes a tagged stream. It lines up the packets' words, and codes those as any other stream.
func (r *role) packets(b *family.Builder) {
	key, mtu := b.Key("lengthtagname"), b.Int("mtu")
	c, ok := r.coder(b)
	if !ok {
		return
	}
	var step family.Stream
	var tailIn, tailOut int64
	if x := b.Input(c.Type, 1); c.Packet == nil {
		step = b.ForPackets(shape.JoinPackets(), family.Item{Type: c.Type, Width: 1}, x)
		b.OutputOfPackets(c.Apply(step), step, c.In, c.Out)
	} else {
		step = b.ForPackets(c.Packet.Shape, family.Item{Type: b.Out, Width: 1}, x)
		b.Output(step, 1)
		if c.In, c.Out, tailIn = c.Packet.In, c.Packet.Out, c.Packet.Tail+c.Packet.Padding; r == encoders {
			tailIn, tailOut = 0, tailIn
		}
	}
	most := cmp.Or(c.PacketWords, family.MaxPacketBytes)
	b.Amend("packet_sizes", family.Reals([]float64{float64(c.In), float64(c.Out), float64(tailIn), float64(tailOut), float64(most)}))

	b.FrameTagged(c.In, c.Out, key, func(f *family.Framer, p family.Packet) {
		words := (p.Len() - tailIn) / c.In
		if bits := words * r.uncoded(c); bits > 8*mtu {
			f.Fail("the packet at item %d must %s at most mtu = %d bytes, got %d bits", p.Lo, r.holds, mtu, bits)
			return
		}
		words = min(words, most)
		read, made := kernel.Span{Lo: p.Lo, Hi: p.Lo + words*c.In}, kernel.Span{}
		switch {
		case c.Packet != nil:
			read.Hi += min(c.Packet.Tail, tailIn)
			made = f.Add(step, words*c.Out+tailOut, nil, read)
		case words < most && read.Hi < p.Hi:
			f.Fail("the packet at item %d must be whole words of %d items, got %d", p.Lo, c.In, p.Len())
		default:
			made = f.Add(step, read.Len(), nil, read).Rows(c.In).Times(c.Out)
		}
		passTags(f, key, p, made, c.In, c.Out)
	})
	b.Tags.Policy = family.Moved // stock leaves them to the scheduler
}

// passTags moves a packet's tags to the items that it has made, at a rate of out for in, and adds the length tag.
func passTags(f *family.Framer, key string, p family.Packet, made kernel.Span, in, out int64) {
	for _, tag := range p.Tags {
		if tag.Key != key && !made.Empty() {
			f.Tag(tag.To(0, min(made.Lo+(2*(tag.Offset-p.Lo)*out+in)/(2*in), made.Hi-1)))
		}
	}
	f.TagLength(key, made)
}

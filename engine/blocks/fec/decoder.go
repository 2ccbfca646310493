package fec

import (
	"math"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const decoding = "It takes only the codes of gocuda.cc_decoder.make, with polynomials that tap both ends of the register. " +
	"It weighs all 8 bits of a symbol and never saturates, so in a frame that is near the limit it errs in other " +
	"places than stock, and a little less often."

var _ = family.Register(family.Family{
	Stock: "fec.decoder",
	Doc: `Decodes frames of a convolutional code by Viterbi's algorithm. Symbols run from 0, a sure zero, to 255.

Each byte of the output holds one bit. A tag with the code's alias follows each frame.`,
	Differs: decoding + " In streaming mode stock errs far more often at a frame's edges, and this one does not. So it waits for " +
		"the 180 symbols after a frame, or the stream's end, where stock waits for 12. Frames of up to 96 bits come in runs of up to 192.",
	Variants:   family.Only(kernel.U8, kernel.U8),
	Params:     slices.Concat(coderParams("decoder"), codeParams(), []family.Param{{Name: "key", Type: family.Text, Default: "", Hidden: true}}),
	Example:    byteSizes,
	Base:       "codes.Decoder",
	Companions: coderBlock("fec_generic_decoder", "FEC Decoder", "decoder"),
	Build:      buildDecoder,
})

// viterbi returns the decoder of a code's frames.
func viterbi(b *family.Builder, c code) shape.Viterbi {
	const ends = 1 | 1<<shape.TrellisMemory
	v := shape.Viterbi{
		Bits: c.bits, Stride: c.symbols(), Symbols: c.symbols() - c.padding, Limit: family.Never,
		Start: -1, End: -1, Circular: c.mode == tailbiting,
	}
	for i := range v.Trellis {
		v.Trellis[i] = int64(real(c.polys[i]))
		if taps := max(v.Trellis[i], -v.Trellis[i]); taps&ends != ends || c.k != shape.TrellisMemory+1 || c.rate() != 2 {
			b.Refuse("my_decoder must have k = 7 and two polys with bits 0 and 6 set, got %d and %v", c.k, family.Floats(c.polys))
		}
	}
	if c.mode == terminated || c.mode == truncated {
		v.Start = c.start
	}
	if end := b.Int("end_state"); c.mode == terminated && end != -1 {
		v.End = c.state(end)
	}
	return v
}

func buildDecoder(b *family.Builder) {
	c, key := codeOf(b), b.Text("key")
	v := viterbi(b, c)
	if c.mode == streaming {
		v = lookAhead(b, c, v)
	} else {
		b.Rate = family.Ratio(c.symbols(), c.bits)
	}
	b.Tags.Emit = func(from, to int64) []family.Tag {
		ends := family.Series{Value: true, Count: (to - from) / c.bits, Every: c.bits}
		return []family.Tag{{Offset: from + c.bits, Key: key, Value: ends, Signed: true}}
	}
	b.Through(v, 1)
}

// minBatchBits is about the fewest bits worth decoding together, given the trellis steps needed before and after them.
const minBatchBits = 192

// lookAhead sets the rate of a streaming code, and returns its decoder. The trellis does not end with a frame, so each frame
// waits for the symbols after it.
func lookAhead(b *family.Builder, c code, v shape.Viterbi) shape.Viterbi {
	batch := max(minBatchBits/c.bits, 1)
	v.Bits, v.Stride, v.Limit = batch*c.bits, batch*c.symbols(), b.InputEnd()
	v.Symbols = v.Stride + shape.ViterbiAhead
	b.Rate = family.Varying(c.symbols(), c.bits, func(_ int, ticks int64) int64 {
		return kernel.CeilDiv(ticks, v.Bits)*v.Stride + min(ticks, 1)*shape.ViterbiAhead
	})
	b.Rate.Multiple = c.bits
	// As in stock, the last frame is the last whose bits have all left the register.
	frames := max(v.Limit-c.rate()*shape.TrellisMemory, 0) / c.symbols()
	b.Flush(frames*c.bits - v.Limit)
	return v
}

var mtu = family.Param{
	Name: "mtu", Type: kernel.I32, Range: &family.Range{Min: 1, Max: math.MaxInt32}, Default: 1500, Doc: "The most bytes that a packet may decode to.",
}

var _ = family.Register(family.Family{
	Stock: "fec.tagged_decoder",
	Doc: `Decodes each packet of a tagged stream as one frame of a convolutional code. One launch serves many packets.

The code's frame_size bounds the bits that a packet gives.`,
	Differs: decoding + " A terminated packet gives no bits for its tail and padding, in any release. Nothing beyond a packet's " +
		"end is read, and its tags stay inside it. A packet above the MTU is a fault, where stock hangs.",
	Variants: family.Only(kernel.U8, kernel.U8),
	Params: slices.Concat(coderParams("decoder"), []family.Param{
		family.LengthKey("lengthtagname", "packet_len"), mtu,
	}, codeParams()),
	Example: byteSizes,
	Base:    "codes.TaggedDecoder",
	Companions: coderBlock("fec_tagged_decoder", "FEC Tagged Decoder", "decoder",
		family.Field{For: "lengthtagname", ID: "lentagname", Label: "Length Tag Name", Default: `"pkt_len"`},
		family.Field{For: "mtu", Label: "MTU (bytes)"}),
	Build: buildTaggedDecoder,
})

func buildTaggedDecoder(b *family.Builder) {
	c, key, most := codeOf(b), b.Key("lengthtagname"), b.Int("mtu")
	v := viterbi(b, c)
	v.InPackets = true
	y := b.ForPackets(v, family.Item{Type: b.Out, Width: 1}, b.Input(b.In, 1))
	b.Output(y, 1)
	b.FrameTagged(2, 1, key, func(f *family.Framer, p family.Packet) {
		frame := c
		if frame.bits = (p.Len() - c.tail - c.padding) / 2; frame.bits > 8*most {
			f.Fail("the packet at item %d must decode to at most mtu = %d bytes, got %d bits", p.Lo, most, frame.bits)
			return
		}
		frame.bits = min(frame.bits, c.bits)
		made := f.Add(y, frame.bits, nil, kernel.Span{Lo: p.Lo, Hi: min(p.Lo+frame.symbols()-c.padding, p.Hi)})
		for _, tag := range p.Tags {
			if tag.Key != key && !made.Empty() {
				f.Tag(tag.To(0, min(made.Lo+(tag.Offset-p.Lo+1)/2, made.Hi-1)))
			}
		}
		f.TagLength(key, made)
	})
	b.Tags.Policy = family.Moved // stock leaves them to the scheduler
}

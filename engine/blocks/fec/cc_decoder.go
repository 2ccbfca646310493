package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = define(maker{
	Stock: "fec.cc_decoder.make",
	Doc:   "Defines a convolutional code for the decoders, which take Viterbi's algorithm to it.",
	Differs: "The polynomials must tap both ends of the register. The decoders weigh all 8 bits of a symbol and never saturate, so " +
		"in a frame that is near the limit they err in other places than stock, and a little less often. In streaming mode stock " +
		"errs far more often at a frame's edges, and gocuda.decoder does not. So it waits for the 180 symbols after a frame, or the " +
		"stream's end, where stock waits for 12. Frames of up to 96 bits come in runs of up to 192.",
	Params: []family.Param{frameSize, constraint, rate, polys, startState, endState, mode, padded},
	ID:     "variable_cc_decoder_def", Label: "CC Decoder Definition",
	Fields: append([]family.Field{{For: "end_state", ID: "state_end"}, ignored}, ccFields...),
})

var _ = decoders.add("cc", append([]family.Param{endState}, ccParams...), func(b *family.Builder) coder {
	c := convolutionalOf(b)
	v := viterbi(b, c)
	inPackets := v
	inPackets.InPackets = true
	return coder{
		Type: kernel.U8, In: c.symbols(), Out: c.bits,
		Apply: func(symbols family.Stream) family.Stream {
			if c.mode == streaming {
				v = lookAhead(b, c, v)
			}
			return b.Apply(v, kernel.U8, symbols)
		},
		Packet: &packetCoder{inPackets, c.rate(), 1, c.tail, c.padding}, PacketWords: c.bits,
	}
})

// viterbi returns the decoder of a code's frames.
func viterbi(b *family.Builder, c convolutional) shape.Viterbi {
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

// minBatchBits is about the fewest bits worth decoding together, given the trellis steps needed before and after them.
const minBatchBits = 192

// lookAhead sets the rate of a streaming code, and returns its decoder. The trellis does not end with a frame, so each frame
// waits for the symbols after it.
func lookAhead(b *family.Builder, c convolutional, v shape.Viterbi) shape.Viterbi {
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

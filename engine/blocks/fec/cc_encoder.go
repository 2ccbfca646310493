package fec

import (
	"maps"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = define(maker{
	Stock: "fec.cc_encoder.make",
	Doc: `Defines a convolutional code for the encoders.

	y[rate·n + i] = Σ bit j of polys[i] · x[n − j], modulo 2`,
	Differs: "Padding is zeros, where stock leaves what its buffer held.",
	Params:  []family.Param{frameSize, constraint, rate, polys, startState, mode, padded},
	ID:      "variable_cc_encoder_def", Label: "CC Encoder Definition", Fields: ccFields,
})

var _ = encoders.add("cc", ccParams, func(b *family.Builder) coder {
	c := convolutionalOf(b)
	result := coder{Type: kernel.U8, In: c.bits, Out: c.symbols(), PacketWords: c.bits}
	result.Apply = func(bits family.Stream) family.Stream { return c.encode(b, bits) }
	if c.mode == streaming {
		result.In, result.Out = 1, c.rate()
	} else {
		encode := shape.Call(kernels.File("encode_packet"), kernel.Table("polys", kernel.I32, c.polys), kernel.Integer("start", c.start))
		encode.Defines = kernel.Defines{"K": c.k, "RATE": c.rate(), "PADDING": c.padding, "TAILBITING": c.mode == tailbiting}
		result.Packet = &packetCoder{shape.Packets{Func: encode}, 1, c.rate(), c.tail, c.padding}
	}
	return result
})

// encode applies the code to a stream of bits. In streaming mode the register keeps its state across restarts.
func (c convolutional) encode(b *family.Builder, bits family.Stream) family.Stream {
	start, past := c.start, int64(0)
	if c.mode == streaming {
		// Frames make no difference, and a packet may end anywhere.
		past, c.bits = c.k-1, 1<<12
		bits = b.Apply(shape.PrependLastRun{Len: past}, kernel.U8, bits)
		start = family.Carry(b, "start", func(last int64) int64 {
			if b.Initial() {
				return c.start
			}
			return c.state(last << (b.SinceChange.Ticks / c.rate()))
		})
	}
	b.Effort = 16
	encode := shape.Call(kernels.File("encoder").After(kernels.File("bit_at")),
		kernel.Table("polys", kernel.I32, c.polys), kernel.Integer("start", start))
	encode.Defines = kernel.Defines{
		"BITS": c.bits, "K": c.k, "RATE": c.rate(), "SYMBOLS": c.symbols(), "PADDING": c.padding,
		"STREAMING": c.mode == streaming, "TAILBITING": c.mode == tailbiting,
	}
	footprint := func(_ int, out kernel.Span) kernel.Span {
		if c.mode == streaming {
			return kernel.Span{Lo: out.Lo / c.rate(), Hi: kernel.CeilDiv(out.Hi, c.rate()) + past}
		}
		return out.Rows(c.symbols()).Times(c.bits)
	}
	return b.Apply(encoder{Func: encode, Footprint: footprint, Reads: c.k * c.rate()}, kernel.U8, bits)
}

// encoder is inline on a GPU. On the CPU it is tiled, since its branches would keep a whole stage from vectorising.
type encoder shape.Indexed

func (e encoder) Form(at kernel.Site) kernel.Form {
	form := shape.Indexed(e).Form(at)
	if !at.Device.Wide {
		form.Files = []kernel.File{kernels.File("bit_at"), kernels.File("encode_planes")}
		form.Inline, form.Tiling, form.Effort = nil, &kernel.Tiling{Lanes: 1, Tile: 1 << 14}, 4
		form.Defines = maps.Clone(form.Defines)
		form.Defines["X0(n)"] = "INPUT(n)"
	}
	return form
}

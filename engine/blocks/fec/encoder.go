package fec

import (
	"maps"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "fec.encoder",
	Doc: `Encodes frames with a convolutional code. Each byte holds one bit, or one symbol.

	y[rate·n + i] = Σ bit j of polys[i] · x[n − j], modulo 2`,
	Differs:    "It takes only the codes of gocuda.cc_encoder.make. Padding is zeros, where stock leaves what its buffer held.",
	Variants:   family.Only(kernel.U8, kernel.U8),
	Params:     append(coderParams("encoder"), codeParams()...),
	Example:    byteSizes,
	Base:       "codes.Encoder",
	Companions: coderBlock("fec_generic_encoder", "FEC Encoder", "encoder"),
	Build: func(b *family.Builder) {
		c := codeOf(b)
		b.Rate = family.Ratio(c.bits, c.symbols())
		b.Output(c.encode(b, b.Input(b.In, 1)), 1)
	},
})

// encode applies the code to a stream of bits. In streaming mode the register keeps its state across restarts.
func (c code) encode(b *family.Builder, bits family.Stream) family.Stream {
	start, past := c.start, int64(0)
	if c.mode == streaming {
		past = c.k - 1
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
		in := out.Rows(c.symbols()).Times(c.bits)
		return kernel.Span{Lo: in.Lo, Hi: in.Hi + past}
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

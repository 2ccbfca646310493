package dtv

import (
	"gocuda/engine/blocks/fec"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// bch returns the frame's outer code. The first polynomial of its table is the field's, and the others are
// those of α³, α⁵ and so on.
func (f frame) bch() shape.BCH {
	polynomial := map[string]uint32{normal: 0x1002d, medium: 0x802d, short: 0x402b}[f.size]
	return shape.BCH{Field: shape.NewGalois(polynomial), Binary: true, N: f.nBCH, K: f.kBCH, T: f.t, FirstRoot: 1}
}

var _ = family.Register(family.Family{
	Stock:      "dtv.dvb_bch",
	Doc:        "Puts the parity of the outer BCH code behind each frame of K_bch bits, one to a byte.",
	Differs:    "Only the lowest bit of each byte counts. " + scaledTags,
	Variants:   family.Suffixes("bb"),
	Params:     []family.Param{standardParam, framesizeParam, rateParam},
	Example:    example(standardParam, framesizeParam, rateParam),
	Companions: []family.Companion{coderDialog("dtv_dvb_bch_bb", "BCH Encoder")},
	Build: func(b *family.Builder) {
		if f, ok := frameOf(b); ok {
			b.Rate = family.Ratio(f.kBCH, f.nBCH)
			// On a CPU, the scrambler in front of it takes vectors only in a stage of its own.
			bits := b.Apply(shape.Stored{}, b.In, b.Input(b.In, 1))
			b.Output(b.Apply(shape.BCHEncoder{BCH: f.bch()}, b.Out, bits), 1)
		}
	},
})

var _ = family.Register(family.Family{
	Stock: "gocuda.dvb_bch_decoder",
	Doc: `Corrects frames of the outer BCH code of DVB-S2, S2X or T2: N_bch bits, one to a byte, give K_bch.

The stream must begin with a frame. It corrects up to 12 bits in each, or 10 or 8 at some rates of normal frames. ` + fec.CorrectedDoc,
	Variants:   family.Only(kernel.U8, kernel.U8),
	Params:     []family.Param{framesizeParam, rateParam},
	Example:    example(framesizeParam, rateParam),
	Companions: []family.Companion{{ID: "dvb_bch_decoder", Label: "BCH Decoder", Category: family.DVB, Fields: s2FrameFields()}},
	Build: func(b *family.Builder) {
		if f, ok := frameOf(b); ok {
			fec.Correct(b, f.bch(), 1)
		}
	},
})

package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var ccsds = shape.Trellis{0o155, 0o117}

var _ = family.Register(family.Family{
	Stock:      "fec.encode_ccsds_27",
	Doc:        "Encodes bytes, highest bit first, with the convolutional code [109, 79]. Each gives 16 symbols, one to a byte.",
	Variants:   family.Suffixes("bb"),
	Inherits:   family.Interpolator,
	Companions: []family.Companion{{ID: "fec_encode_ccsds_27_bb", Label: "Encode CCSDS 27", Category: family.ErrorCoding}},
	Build: func(b *family.Builder) {
		c := code{bits: 8, k: shape.TrellisMemory + 1, polys: family.Reals([]float64{float64(ccsds[0]), float64(ccsds[1])})}
		unpack := shape.Indexed{Func: shape.Call(kernels.File("bit_of")), Footprint: shape.Rowwise(1, 8), Reads: 8}
		b.Rate = family.Ratio(1, 16)
		b.Output(c.encode(b, b.Apply(unpack, kernel.U8, b.Input(b.In, 1))), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "fec.decode_ccsds_27",
	Doc: `Decodes the convolutional code [109, 79] by Viterbi's algorithm, from symbols near −1 and 1.

Each 16 symbols give a byte, four bytes late.`,
	Differs:    "It rounds its weights differently, so near the code's limit it errs in other places, as often.",
	Variants:   family.Suffixes("fb"),
	Inherits:   family.Decimator,
	Companions: []family.Companion{{ID: "fec_decode_ccsds_27_fb", Label: "Decode CCSDS 27", Category: family.ErrorCoding}},
	Build: func(b *family.Builder) {
		b.Decimate(16)
		symbols := b.Apply(shape.Map{File: kernels.File("soft_symbol")}, kernel.U8, b.Input(b.In, 1))
		symbols = b.Apply(shape.PrependLastRun{Len: shape.ViterbiLead}, kernel.U8, symbols)
		b.Output(b.Apply(shape.ViterbiBytes{Trellis: ccsds}, b.Out, symbols), 1)
	},
})

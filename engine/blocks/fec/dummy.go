package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = define(maker{
	Stock: "fec.dummy_encoder.make",
	Doc:   "Defines no code at all, for the encoders. They copy their input.",
	Params: []family.Param{
		frameSize,
		{Name: "pack", Type: family.Bool, Default: false, Doc: "Whether the extended encoders pack its input."},
		{Name: "packed_bits", Type: family.Bool, Default: false, Doc: "Whether extended_encoder unpacks its output."},
	},
	ID: "variable_dummy_encoder_def", Label: "Dummy Encoder Definition", Fields: []family.Field{frameBits},
	Args: map[string]string{"pack": "False", "packed_bits": "False"},
})

var _ = encoders.add("dummy", nil, func(b *family.Builder) coder {
	return coder{Type: kernel.U8, In: 1, Out: 1, Apply: oneStep(b, shape.Same{}), PacketWords: b.Int("frame_size")}
})

var _ = define(maker{
	Stock:  "fec.dummy_decoder.make",
	Doc:    "Defines no code at all, for the decoders. They give 1 for each float that is at least 0.",
	Params: []family.Param{frameSize},
	ID:     "variable_dummy_decoder_def", Label: "Dummy Decoder Definition", Fields: []family.Field{frameBits, ignored},
})

var _ = decoders.add("dummy", nil, func(b *family.Builder) coder {
	decide := shape.Map{File: kernels.File("hard_decision")}
	return coder{Type: kernel.F32, In: 1, Out: 1, Apply: oneStep(b, decide), PacketWords: b.Int("frame_size")}
})

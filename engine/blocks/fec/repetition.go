package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	repetitions = family.Param{Name: "rep", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 1 << 12}, Doc: "Symbols for each bit."}
	majority    = family.Param{
		Name: "ap_prob", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1}, Default: 0.5,
		Doc: "A bit is 1 if a larger share of its symbols than this are above 0.",
	}
	repetitionsField = family.Field{For: "rep", Label: "Repetitions", Default: "3"}
)

var _ = define(maker{
	Stock:  "fec.repetition_encoder.make",
	Doc:    "Defines a code that repeats each bit, for the encoders.",
	Params: []family.Param{frameSize, repetitions},
	ID:     "variable_repetition_encoder_def", Label: "Repetition Encoder Definition", Fields: []family.Field{frameBits, repetitionsField},
})

var _ = encoders.add("repetition", []family.Param{withDefault(repetitions, 1)}, func(b *family.Builder) coder {
	repeat := shape.Spread{Func: shape.Call(kernels.File("repetition")), By: b.Int("rep")}
	return coder{Type: kernel.U8, In: 1, Out: repeat.By, Apply: oneStep(b, repeat), PacketWords: b.Int("frame_size")}
})

var _ = define(maker{
	Stock:  "fec.repetition_decoder.make",
	Doc:    "Defines a code that repeats each bit, for the decoders. They let the signs of its symbols vote.",
	Params: []family.Param{frameSize, repetitions, majority},
	ID:     "variable_repetition_decoder_def", Label: "Repetition Decoder Definition",
	Fields: []family.Field{frameBits, repetitionsField, {For: "ap_prob", ID: "prob", Label: "A Priori Probability"}, ignored},
})

var _ = decoders.add("repetition", []family.Param{withDefault(repetitions, 1), majority}, func(b *family.Builder) coder {
	rep, least := b.Int("rep"), int64(0)
	for least <= rep && float32(least)/float32(rep) <= float32(b.Float("ap_prob")) {
		least++
	}
	vote := shape.Indexed{Func: shape.Call(kernels.File("vote"), kernel.Const(rep), kernel.Const(least)), Footprint: shape.Rowwise(rep, 1)}
	return coder{Type: kernel.F32, In: rep, Out: 1, Apply: oneStep(b, vote), PacketWords: b.Int("frame_size")}
})

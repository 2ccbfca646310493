package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// mostColumns is the longest word of a code that is given by a matrix.
const mostColumns = 1 << 16

// The kind "linear" encodes with a dense generator matrix. Word w of its column c is at w·columns + c, and has the rows
// from 32·w on, lowest first.
var _ = encoders.add("linear", []family.Param{
	{Name: "word_bits", Type: kernel.I32, Range: &family.Range{Min: 1, Max: mostColumns}, Default: 1},
	{Name: "generator", Type: kernel.I32, Length: &family.Range{Min: 1, Max: 1 << 24}, Default: []float64{1}},
}, func(b *family.Builder) coder {
	bits, generator := b.Int("word_bits"), b.Value("generator")
	words := kernel.CeilDiv(bits, 32)
	columns := int64(generator.Len()) / words
	if columns*words != int64(generator.Len()) {
		b.Refuse("generator must have %d words for each column, got %d in all", words, generator.Len())
	}
	pack := shape.Call(kernels.File("information_word"), kernel.Const(bits), kernel.Const(words))
	sum := shape.Call(kernels.File("linear"), kernel.Table("generator", kernel.I32, generator.Numbers()), kernel.Const(columns), kernel.Const(words))
	return coder{Type: kernel.U8, In: bits, Out: columns, Apply: func(x family.Stream) family.Stream {
		b.Effort = float64(16 + 2*words)
		packed := b.Apply(shape.Indexed{Func: pack, Footprint: shape.Rowwise(bits, words)}, kernel.I32, x)
		return b.Apply(shape.Indexed{Func: sum, Footprint: shape.Rowwise(words, columns), Reads: columns}, kernel.U8, packed)
	}}
})

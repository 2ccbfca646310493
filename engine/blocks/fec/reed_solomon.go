package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var reedSolomonParams = []family.Param{
	{
		Name: "code", Type: family.Text, Default: "ccsds", Choices: []string{"ccsds", "ccsds_conventional", "dvb"},
		Doc: `"ccsds" is the (255, 223) code in the dual basis, as CCSDS 131.0-B has it, and "ccsds_conventional" the same code in ` +
			`the conventional basis. "dvb" is the (204, 188) code of DVB-S, DVB-C and DVB-T.`,
	},
	{
		Name: "data_bytes", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 239}, Default: 0,
		Doc: "Bytes of data in a codeword, if the code is shortened. 0 stands for 223, or in DVB 188.",
	},
	{
		Name: "depth", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 255}, Default: 1,
		Doc: "Codewords in a frame. They are interleaved byte by byte.",
	},
}

func reedSolomonBlock(id, label string) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.ErrorCoding,
		Fields: []family.Field{
			{For: "code", Options: reedSolomonParams[0].Choices, Labels: []string{"CCSDS, dual basis", "CCSDS, conventional", "DVB"}},
			{For: "depth", Label: "Interleaving Depth"},
		},
	}}
}

var _ = family.Register(family.Family{
	Stock:      "gocuda.reed_solomon_encoder",
	Doc:        "Puts the parity of a Reed-Solomon code behind each frame of bytes.",
	Variants:   family.Only(kernel.U8, kernel.U8),
	Params:     reedSolomonParams,
	Companions: reedSolomonBlock("reed_solomon_encoder", "Reed-Solomon Encoder"),
	Build: func(b *family.Builder) {
		code, depth := reedSolomon(b), b.Int("depth")
		b.Rate = family.Ratio(depth*code.K, depth*code.N)
		data := transposed(b, b.Input(b.In, 1), code.K, depth, depth)
		b.Output(transposed(b, b.Apply(shape.BCHEncoder{BCH: code}, b.Out, data), depth, code.N, code.N), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "gocuda.reed_solomon_decoder",
	Doc: `Corrects frames of a Reed-Solomon code, and gives their bytes of data. The stream must begin with a frame.

It corrects up to 16 bytes in each codeword, or in DVB 8. ` + CorrectedDoc,
	Variants:   family.Only(kernel.U8, kernel.U8),
	Params:     reedSolomonParams,
	Companions: reedSolomonBlock("reed_solomon_decoder", "Reed-Solomon Decoder"),
	Build:      func(b *family.Builder) { Correct(b, reedSolomon(b), b.Int("depth")) },
})

// reedSolomon returns the code that the parameters name: that of CCSDS 131.0-B, section 4, or of ETSI EN 300 421, clause 4.4.2.
func reedSolomon(b *family.Builder) shape.BCH {
	code := shape.BCH{Field: shape.NewGalois(0x187), K: 223, T: 16, FirstRoot: 112}
	switch b.Text("code") {
	case "ccsds":
		code.Field = code.Field.Dual(117).Raised(11)
	case "ccsds_conventional":
		code.Field = code.Field.Raised(11)
	case "dvb":
		code = shape.BCH{Field: shape.NewGalois(0x11d), K: 188, T: 8}
	}
	if data, most := b.Int("data_bytes"), 255-2*code.T; data > most {
		b.Refuse("data_bytes must be at most %d, got %d", most, data)
	} else if data > 0 {
		code.K = data
	}
	code.N = code.K + 2*code.T
	return code
}

// transposed returns a stream of matrices, whose rows begin stride elements apart, column by column.
func transposed(b *family.Builder, x family.Stream, rows, columns, stride int64) family.Stream {
	switch {
	case rows == 1 && columns < stride:
		return b.Apply(shape.Column{Width: stride, Len: columns}, x.Type, x)
	case columns == stride && min(rows, columns) == 1:
		return x
	}
	index := shape.Call(kernels.File("transposed"), kernel.Const(rows), kernel.Const(columns), kernel.Const(stride))
	return b.Apply(shape.Reshape{Func: index, In: rows * stride, Out: rows * columns}, x.Type, x)
}

// CorrectedDoc describes the tags of a block that calls Correct.
const CorrectedDoc = "The tag `corrected`, on each frame's first item, holds how many errors that had. It holds −1 if a " +
	"codeword had too many, and the data of that one then come out as they went in."

// Correct declares a block that decodes frames of depth interleaved codewords, and tags each with its errors.
func Correct(b *family.Builder, code shape.BCH, depth int64) {
	b.Rate = family.Ratio(depth*code.N, depth*code.K)
	rows := b.Apply(shape.BCHDecoder{BCH: code}, kernel.U8, transposed(b, b.Input(b.In, 1), code.N, depth, depth))
	b.Output(transposed(b, rows, depth, code.K, code.K+1), 1)

	counts := b.Apply(shape.Map{File: kernels.File("corrections")}, kernel.F32, b.Column(rows, kernel.U8, code.K+1, code.K))
	var tag [1]family.Tag
	b.OnFrame(counts, depth*code.K, depth, func(tick int64, counts []float64) []family.Tag {
		var errors int64
		for _, count := range counts {
			if errors += int64(count); count < 0 {
				errors = -1
				break
			}
		}
		tag[0] = family.Tag{Offset: tick, Key: "corrected", Value: errors, Signed: true}
		return tag[:]
	})
}

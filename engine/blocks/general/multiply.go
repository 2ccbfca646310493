package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.multiply",
	Doc: `Multiplies any number of streams. Integers wrap.

	y[n] = x0[n] · x1[n] · …`,
	Differs:  "It runs to the end of its shortest input, where stock may lose the last few items.",
	Variants: block.Suffixes("cc=vcc ff=vff ii=vii ss=vss"),
	Params:   []block.Param{block.Vlen},
	Companions: []block.Companion{{
		ID: "blocks_multiply_xx", Label: "Multiply", Category: block.MathOperators,
		Fields: []block.Field{block.StreamCount("num_inputs", "Inputs")},
		Inputs: []block.Socket{{Count: "${num_inputs}"}},
	}},
	Build: func(b *block.Builder) {
		x := b.Inputs(b.In, b.Int("vlen"), 1, block.MaxStreams)
		b.Output(b.Apply(shape.Fold{File: kernels.File("multiply")}, b.Out, x...), b.Int("vlen"))
	},
})

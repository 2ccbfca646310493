package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	_ = block.Register(toInterleaved("short", "Complex to IShort", "16-bit integers", kernel.I16))
	_ = block.Register(toInterleaved("char", "Complex to IChar", "signed bytes", kernel.I8))
)

func toInterleaved(name, label, integers string, out kernel.Type) block.Family {
	factor := scaleFactor
	factor.Doc = "The factor."
	return block.Family{
		Stock: "blocks.complex_to_interleaved_" + name,
		Doc: "Turns complex samples into pairs of " + integers + ". " + roundsAndSaturates + `

	y[2n] + j · y[2n+1] = round(scale_factor · x[n])`,
		Differs:  alwaysSaturates,
		Variants: block.Only(kernel.CF32, out),
		Inherits: block.Interpolator,
		Params: []block.Param{
			{Name: "vector", Type: block.Bool, Default: false, Doc: "Whether an output item is a pair, and not one number."},
			factor,
		},
		Companions: []block.Companion{{
			ID: "blocks_complex_to_interleaved_" + name, Label: label, Category: block.TypeConverters,
			Fields:  []block.Field{{For: "vector", ID: "vector_output", Label: "Vector Output"}},
			Outputs: []block.Socket{{Vlen: "${2 if vector_output else 1}"}},
		}},
		Build: func(b *block.Builder) {
			width := int64(1)
			if b.Bool("vector") {
				width = 2
			}
			b.Pace(block.Ratio(1, 2/width))
			parts := b.Apply(shape.Spread{Func: shape.Call(kernels.File("complex_part")), By: 2}, kernel.F32, b.Input(b.In, 1))
			b.Output(b.Apply(quantize(b.Out, b.Arg("scale_factor"), kernel.Const(0)), b.Out, parts), width)
		},
	}
}

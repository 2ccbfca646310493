package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	_ = family.Register(toInterleaved("short", "Complex to IShort", "16-bit integers", kernel.I16))
	_ = family.Register(toInterleaved("char", "Complex to IChar", "signed bytes", kernel.I8))
)

func toInterleaved(name, label, integers string, out kernel.Type) family.Family {
	factor := scaleFactor
	factor.Doc = "The factor."
	return family.Family{
		Stock: "blocks.complex_to_interleaved_" + name,
		Doc: "Turns complex samples into pairs of " + integers + ". " + roundsAndSaturates + `

	y[2n] + j · y[2n+1] = round(scale_factor · x[n])`,
		Differs:  alwaysSaturates,
		Variants: family.Only(kernel.CF32, out),
		Inherits: family.Interpolator,
		Params: []family.Param{
			{Name: "vector", Type: family.Bool, Default: false, Doc: "Whether an output item is a pair, and not one number."},
			factor,
		},
		Companions: []family.Companion{{
			ID: "blocks_complex_to_interleaved_" + name, Label: label, Category: family.TypeConverters,
			Fields:  []family.Field{{For: "vector", ID: "vector_output", Label: "Vector Output"}},
			Outputs: []family.Socket{{Vlen: "${2 if vector_output else 1}"}},
		}},
		Build: func(b *family.Builder) {
			width := int64(1)
			if b.Bool("vector") {
				width = 2
			}
			b.Rate = family.Ratio(1, 2/width)
			parts := b.Apply(shape.Spread{Func: shape.Call(kernels.File("complex_part")), By: 2}, kernel.F32, b.Input(b.In, 1))
			b.Output(b.Apply(quantize(b.Out, b.Arg("scale_factor"), kernel.Const(0)), b.Out, parts), width)
		},
	}
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	// Stock's char_to_float takes any number of inputs, and ignores all but the first.
	_ = registerConverter("char_to_float", "Char to Float", kernel.I8, kernel.F32, toFloat("signed bytes", family.MaxStreams))
	_ = registerConverter("short_to_float", "Short to Float", kernel.I16, kernel.F32, toFloat("16-bit integers", 1))
	_ = registerConverter("int_to_float", "Int to Float", kernel.I32, kernel.F32, toFloat("32-bit integers", 1))
)

func scaleParam(doc string) family.Param {
	return family.Param{Name: "scale", Type: kernel.F32, Default: 1.0, Get: "scale", Set: "set_scale", Doc: doc}
}

func toFloat(integers string, mostInputs int) family.Family {
	return family.Family{
		Doc: "Turns " + integers + ` into floats.

	y[n] = x[n] / scale`,
		Params: []family.Param{scaleParam("The divisor.")},
		Build: func(b *family.Builder) {
			x := b.Inputs(b.In, b.Int("vlen"), 1, mostInputs)[0]
			gain := kernel.Float("gain", 1/b.Float("scale"))
			b.Output(b.Apply(shape.Map(shape.Call(kernels.File("integer_to_float"), gain)), b.Out, x), b.Int("vlen"))
		},
	}
}

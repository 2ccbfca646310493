package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// FloatToComplex is y[n] = x0[n] + j · x1[n].
var FloatToComplex = shape.Map{File: kernels.File("float_to_complex")}

var _ = registerConverter("float_to_complex", "Float to Complex", kernel.F32, kernel.CF32, family.Family{
	Doc: `Joins a real part and, if it is connected, an imaginary part.

	y[n] = x0[n] + j · x1[n]`,
	Companions: []family.Companion{{Inputs: []family.Socket{{Label: "re"}, {Label: "im", Optional: true}}}},
	Build: func(b *family.Builder) {
		parts, join := b.Inputs(b.In, b.Int("vlen"), 1, 2), FloatToComplex
		if len(parts) == 1 {
			join.Args = []kernel.Arg{kernel.Const(0)}
		}
		b.Output(b.Apply(join, b.Out, parts...), b.Int("vlen"))
	},
})

var _ = registerConverter("magphase_to_complex", "Mag Phase to Complex", kernel.F32, kernel.CF32, family.Family{
	Doc: `Joins a magnitude and an angle.

	y[n] = x0[n] · exp(j · x1[n])`,
	Companions: []family.Companion{{Inputs: polarSockets}},
	Build: func(b *family.Builder) {
		x := b.Inputs(b.In, b.Int("vlen"), 2, 2)
		b.Output(b.Apply(shape.Map{File: kernels.File("magphase_to_complex")}, b.Out, x...), b.Int("vlen"))
	},
})

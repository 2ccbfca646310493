package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const tableArctangent = "Its arctangent is computed. Stock reads a table that is good to 1.5e-6 rad. " +
	"NaN in either part gives 0; in stock that depends on the other part."

var polarSockets = []family.Socket{{Label: "mag"}, {Label: "phase", Optional: true}}

var _ = registerConverter("complex_to_real", "Complex to Real", kernel.CF32, kernel.F32, family.Family{
	Doc: `Takes the real part.

	y[n] = re(x[n])`,
})

var _ = registerConverter("complex_to_imag", "Complex to Imag", kernel.CF32, kernel.F32, family.Family{
	Doc: `Takes the imaginary part.

	y[n] = im(x[n])`,
})

var _ = registerConverter("complex_to_mag", "Complex to Mag", kernel.CF32, kernel.F32, family.Family{
	Doc: `Takes the magnitude.

	y[n] = |x[n]|`,
})

var _ = registerConverter("complex_to_mag_squared", "Complex to Mag^2", kernel.CF32, kernel.F32, family.Family{
	Doc: `Takes the power of each sample.

	y[n] = re(x[n])² + im(x[n])²`,
	Build: func(b *family.Builder) { b.Through(shape.Power(), b.Int("vlen")) },
})

var _ = registerConverter("complex_to_arg", "Complex to Arg", kernel.CF32, kernel.F32, family.Family{
	Doc: `Takes the angle, from −π to π. That of zero is 0.

	y[n] = arg(x[n])`,
	Differs: tableArctangent,
})

var _ = registerConverter("complex_to_float", "Complex to Float", kernel.CF32, kernel.F32, family.Family{
	Doc: `Splits samples into the real part and, if it is connected, the imaginary part.

	y0[n] = re(x[n]), y1[n] = im(x[n])`,
	Companions: []family.Companion{{Outputs: []family.Socket{{Label: "re"}, {Label: "im", Optional: true}}}},
	Build:      func(b *family.Builder) { split(b, 1, "complex_to_real", "complex_to_imag") },
})

var _ = registerConverter("complex_to_magphase", "Complex to Mag Phase", kernel.CF32, kernel.F32, family.Family{
	Doc: `Splits samples into magnitude and angle.

	y0[n] = |x[n]|, y1[n] = arg(x[n])`,
	Differs:    tableArctangent,
	Companions: []family.Companion{{Outputs: polarSockets}},
	Build:      func(b *family.Builder) { split(b, 2, "complex_to_mag", "complex_to_arg") },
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

// split declares a block with a kernel for each output, of which at least so many must be connected.
func split(b *family.Builder, least int, files ...string) {
	x := b.Input(b.In, b.Int("vlen"))
	b.Outputs(b.Int("vlen"), least, len(files), func(port, _ int) family.Stream {
		return b.Apply(shape.Map{File: kernels.File(files[port])}, b.Out, x)
	})
}

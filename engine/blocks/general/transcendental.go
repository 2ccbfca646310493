package general

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	complexFunctions = []string{"cos", "sin", "tan", "cosh", "sinh", "tanh", "exp", "log", "log10", "sqrt"}
	floatingTypes    = map[string]kernel.Type{
		"float": kernel.F32, "double": kernel.F64, "complex_float": kernel.CF32, "complex_double": kernel.CF64,
	}
	socketOfType = []family.Socket{{Type: "${'float' if type == 'float' else 'complex'}"}}
)

var _ = family.Register(family.Family{
	Stock: "blocks.transcendental",
	Doc: `Applies a function of the maths library, to real or complex numbers of either precision.

	y[n] = name(x[n])`,
	Variants: family.Only(kernel.F32, kernel.F32),
	Params: []family.Param{
		{
			Name: "name", Type: family.Text, Choices: slices.Concat(complexFunctions, []string{"acos", "asin", "atan"}),
			Doc: "One of cos, sin, tan, cosh, sinh, tanh, exp, log, log10 and sqrt, or for real numbers acos, asin or atan.",
		},
		{
			Name: "type", Type: family.Text, Choices: []string{"float", "double", "complex_float", "complex_double"},
			Default: "float", Doc: "That of the samples: float, double, complex_float or complex_double.",
		},
	},
	Example: family.Values{"name": {Texts: []string{"tan"}}, "type": {Texts: []string{"complex_float"}}},
	Companions: []family.Companion{{
		ID: "blocks_transcendental", Label: "Transcendental", Category: family.MathOperators,
		Fields: []family.Field{
			{For: "name", Label: "Function", Default: "cos"},
			{ID: "type", Type: "enum", Hide: "part", Options: []string{"complex_float", "float"}, Labels: []string{"complex", "float"}},
		},
		Args:   map[string]string{"type": `"${type}"`},
		Inputs: socketOfType, Outputs: socketOfType,
	}},
	Build: func(b *family.Builder) {
		name, t := b.Text("name"), floatingTypes[b.Text("type")]
		if t.Class == kernel.Complex && !slices.Contains(complexFunctions, name) {
			b.Refuse("name must be a function of complex numbers, got %q", name)
		}
		f := classed("transcendental", t)
		f.Defines["Real"], f.Defines["FUNCTION"], f.Defines["IS_"+name] = t.Part().Name, name, 1
		b.Output(b.Apply(shape.Map(f), t, b.Input(t, 1)), 1)
	},
})

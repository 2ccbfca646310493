package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var diffCodings = &family.Enum{Class: "digital.diff_coding_type", Members: []string{"DIFF_DIFFERENTIAL", "DIFF_NRZI"}}

var _ = family.Register(family.Family{
	Stock: "digital.diff_encoder",
	Doc: `Encodes each symbol as a step from the last. On a GPU it runs as a parallel scan.

	differential: y[n] = (y[n − 1] + x[n]) mod modulus
	NRZI:         y[n] = (y[n − 1] + x[n] + 1) mod 2`,
	Differs:  "The modulus is at most 256, since a byte holds no larger symbol.",
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "modulus", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 256}, Doc: "The number of symbols; 2 for NRZI."},
		{
			Name: "coding", Type: kernel.I32, Default: 0, Doc: "The code.",
			Enum: diffCodings,
		},
	},
	Companions: []family.Companion{{
		ID: "digital_diff_encoder_bb", Label: "Differential Encoder", Category: family.SymbolCoding,
		Fields: []family.Field{
			{For: "coding", Type: "enum", Labels: []string{"Differential", "NRZI"}},
			{ID: "modulus", Type: "int", Default: "2", Hide: "${'all' if 'NRZI' in str(coding) else 'none'}"},
		},
		Args: map[string]string{"modulus": "${2 if 'NRZI' in str(coding) else modulus}"},
	}},
	Build: func(b *family.Builder) {
		nrzi, modulus := b.Int("coding"), kernel.Const(b.Int("modulus"))
		if nrzi == 1 && b.Int("modulus") != 2 {
			b.Refuse("modulus must be 2 for NRZI, got %d", b.Int("modulus"))
		}
		add := kernels.File("add_modulo")
		step := b.Apply(shape.Map(shape.Call(add, kernel.Const(nrzi), modulus)), b.Out, b.Input(b.In, 1))
		b.Output(b.Apply(shape.Running(shape.Call(add, modulus)), b.Out, step), 1)
	},
})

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
		{Name: "coding", Type: kernel.I32, Enum: diffCodings, Default: 0, Doc: "The code."},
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

var _ = family.Register(family.Family{
	Stock: "digital.diff_decoder",
	Doc: `Undoes differential coding. NRZI inverts the result.

	y[n] = (x[n] − x[n−1]) mod modulus`,
	Differs:  "It undoes the encoder for any modulus. Stock gets a negative difference right only for a power of two.",
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "modulus", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 1<<31 - 1}, Doc: "The number of symbols."},
		{Name: "nrzi", Type: kernel.I32, Enum: diffCodings, Default: 0, Doc: "The coding. NRZI needs a modulus of 2."},
	},
	Companions: []family.Companion{{
		ID: "digital_diff_decoder_bb", Label: "Differential Decoder", Category: family.SymbolCoding,
		Fields: []family.Field{
			{For: "nrzi", ID: "coding", Label: "Coding", Type: "enum", Labels: []string{"Differential", "NRZI"}},
			{ID: "modulus", Type: "int", Default: "2", Hide: "${'all' if coding == 'digital.DIFF_NRZI' else 'none'}"},
		},
		Args: map[string]string{"modulus": "${2 if coding == 'digital.DIFF_NRZI' else modulus}"},
	}},
	Build: func(b *family.Builder) {
		if b.Bool("nrzi") && b.Int("modulus") != 2 {
			b.Refuse("modulus must be 2 for NRZI, got %d", b.Int("modulus"))
		}
		b.History = 2
		difference := shape.Call(kernels.File("diff_decoder"), kernel.Const(b.Int("modulus")), kernel.Const(b.Int("nrzi")))
		b.Through(shape.Window{Func: difference, Step: 1, First: -1, Len: 2}, 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "digital.diff_phasor",
	Doc: `Turns each sample back by the phase of the one before.

	y[n] = x[n] · conj(x[n−1])`,
	Variants:   family.Suffixes("cc"),
	Companions: []family.Companion{{ID: "digital_diff_phasor_cc", Label: "Differential Phasor", Category: family.SymbolCoding}},
	Build: func(b *family.Builder) {
		b.History = 2
		x := b.Input(b.In, 1)
		b.Output(b.Apply(shape.MultiplyConjugate(), b.Out, x, b.Apply(shape.Shift{By: -1}, b.In, x)), 1)
	},
})

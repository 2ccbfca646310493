package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.diff_decoder",
	Doc: `Undoes differential coding. NRZI inverts the result.

	y[n] = (x[n] − x[n−1]) mod modulus`,
	Differs:  "It undoes the encoder for any modulus. Stock gets a negative difference right only for a power of two.",
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "modulus", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 1<<31 - 1}, Doc: "The number of symbols."},
		{
			Name: "nrzi", Type: kernel.I32, Default: 0, Doc: "The coding. NRZI needs a modulus of 2.",
			Enum: diffCodings,
		},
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
		differential(b, shape.Call(kernels.File("diff_decoder"), kernel.Const(b.Int("modulus")), kernel.Const(b.Int("nrzi"))))
	},
})

var _ = family.Register(family.Family{
	Stock: "digital.diff_phasor",
	Doc: `Turns each sample back by the phase of the one before.

	y[n] = x[n] · conj(x[n−1])`,
	Variants:   family.Suffixes("cc"),
	Companions: []family.Companion{{ID: "digital_diff_phasor_cc", Label: "Differential Phasor", Category: family.SymbolCoding}},
	Build:      func(b *family.Builder) { differential(b, shape.Call(kernels.File("diff_phasor"))) },
})

// differential declares a block that is y[n] = f(x[n−1], x[n]).
func differential(b *family.Builder, f shape.Func) {
	b.History = 2
	b.Through(shape.Window{Func: f, Step: 1, First: -1, Len: 2}, 1)
}

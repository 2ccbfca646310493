package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "filter.single_pole_iir_filter",
	Doc: `Smooths a stream, or each element of a vector. On a GPU it runs as a parallel scan.

	y[n] = alpha · x[n] + (1 − alpha) · y[n − 1]`,
	Differs:  "Its state is a double. That of stock's single_pole_iir_filter_ff is a float, which stalls at a small alpha.",
	Variants: family.Suffixes("cc ff"),
	Params: []family.Param{
		{Name: "alpha", Type: kernel.F64, Range: &family.Range{Min: 0, Max: 1}, Set: "set_taps", Doc: "The weight of each new item."},
		family.Vlen,
	},
	Example: family.Values{"alpha": family.Number(0.5), "vlen": family.Number(19)},
	Companions: []family.Companion{{
		ID: "single_pole_iir_filter_xx", Label: "Single Pole IIR Filter", Category: family.Filters,
		Fields: []family.Field{{For: "alpha", Default: "1.0"}},
	}},
	Build: func(b *family.Builder) {
		b.Through(shape.OnePole(b.In, b.Float("alpha"), b.Int("vlen")), b.Int("vlen"))
	},
})

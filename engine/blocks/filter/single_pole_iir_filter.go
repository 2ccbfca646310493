package filter

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "filter.single_pole_iir_filter",
	Doc: `Smooths a stream, or each element of a vector. On a GPU it runs as a parallel scan.

	y[n] = alpha · x[n] + (1 − alpha) · y[n − 1]`,
	Differs:  "Its state is a double. That of stock's single_pole_iir_filter_ff is a float, which stalls at a small alpha.",
	Variants: block.Suffixes("cc ff"),
	Params: []block.Param{
		{Name: "alpha", Type: kernel.F64, Range: &block.Range{Min: 0, Max: 1}, Set: "set_taps", Doc: "The weight of each new item."},
		block.Vlen,
	},
	Example: block.Values{"alpha": block.Number(0.5), "vlen": block.Number(19)},
	Companions: []block.Companion{{
		ID: "single_pole_iir_filter_xx", Label: "Single Pole IIR Filter", Category: block.Filters,
		Fields: []block.Field{{For: "alpha", Default: "1.0"}},
	}},
	Build: func(b *block.Builder) { b.Through(shape.OnePole(b.In, b.Float("alpha"), b.Int("vlen")), b.Int("vlen")) },
})

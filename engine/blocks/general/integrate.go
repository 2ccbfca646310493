package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.integrate",
	Doc: `Sums each decim items into one. Integers wrap.

	y[n] = x[n·decim] + … + x[n·decim + decim − 1]`,
	Variants: block.Suffixes("cc ff ii ss"),
	Inherits: block.Decimator,
	Params: []block.Param{
		{Name: "decim", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation}, Doc: "Items in each sum."},
		block.Vlen,
	},
	Companions: []block.Companion{{
		ID: "blocks_integrate_xx", Label: "Integrate", Category: block.MathOperators,
		Fields: []block.Field{{For: "decim", Label: "Decimation"}},
	}},
	Build: func(b *block.Builder) {
		b.Decimate(b.Int("decim"))
		sum := shape.Reduce{Func: shape.Sum(), Rows: b.Int("decim"), Width: b.Int("vlen")}
		b.Through(sum, b.Int("vlen"))
	},
})

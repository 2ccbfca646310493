package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.integrate",
	Doc: `Sums each decim items into one. Integers wrap.

	y[n] = x[n·decim] + … + x[n·decim + decim − 1]`,
	Variants: family.Suffixes("cc ff ii ss"),
	Inherits: family.Decimator,
	Params: []family.Param{
		itemsParam("decim", nil, "Items in each sum."),
		family.Vlen,
	},
	Companions: []family.Companion{{
		ID: "blocks_integrate_xx", Label: "Integrate", Category: family.MathOperators,
		Fields: []family.Field{{For: "decim", Label: "Decimation"}},
	}},
	Build: func(b *family.Builder) {
		b.Decimate(b.Int("decim"))
		sum := shape.Reduce{Func: shape.Sum(), Rows: b.Int("decim"), Width: b.Int("vlen")}
		b.Through(sum, b.Int("vlen"))
	},
})

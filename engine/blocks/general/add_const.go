package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.add_const",
	Doc: `Adds a constant. Integers wrap.

	y[n] = x[n] + k`,
	Variants: family.Suffixes("cc ff ii ss bb"),
	Params:   []family.Param{{Name: "k", Type: family.In, Get: "k", Set: "set_k", Doc: "The constant."}},
	Build: func(b *family.Builder) {
		b.Through(shape.Map(shape.Sum(b.Arg("k"))), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "blocks.add_const",
	Doc: `Adds a constant vector to each vector. Integers wrap.

	y[n][i] = x[n][i] + k[i]`,
	Variants:   family.Suffixes("vcc vff vii vss vbb"),
	Params:     []family.Param{constantVector("The constants; their number is the vector length.")},
	Companions: constantCompanion("blocks_add_const_vxx", "Add Const", "0"),
	Build: func(b *family.Builder) {
		b.Through(shape.Map(shape.Sum(b.Arg("k"))), fixedLength(b, "k"))
	},
})

package general

import "gocuda/engine/family"

var _ = family.Register(family.Family{
	Stock: "blocks.divide",
	Doc: `Divides the first stream by each of the others. Integers round towards zero, and wrap.

	y[n] = x0[n] / x1[n] / …`,
	Differs:    "An integer over 0 gives 0, and the lowest integer over -1 gives itself. Stock ends the process.",
	Variants:   family.Suffixes("cc ff ii ss"),
	Params:     []family.Param{family.Vlen},
	Companions: foldCompanion("blocks_divide_xx", "Divide"),
	Build: func(b *family.Builder) {
		least := 2
		if b.In.Integer() {
			least = 1
		}
		fold(b, classed("divide", b.In), least)
	},
})

package dtv

import (
	"fmt"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock:      "dtv.dvbs2_interleaver",
	Doc:        "Interleaves each FECFRAME, whose bits are one to a byte, and gives a byte for each symbol's label.",
	Differs:    onlyS2 + scaledTags,
	Variants:   family.Suffixes("bb"),
	Params:     []family.Param{framesizeParam, rateParam, constellationParam},
	Example:    example(framesizeParam, rateParam, constellationParam),
	Companions: modcodDialog("dtv_dvbs2_interleaver_bb", "Interleaver"),
	Build: func(b *family.Builder) {
		m, ok := modcodOf(b)
		if !ok {
			return
		}
		b.Rate = family.Ratio(m.nLDPC, m.symbols())
		first, perSymbol, perBit := m.interleaving()
		layout := kernel.Arg{Expr: fmt.Sprintf("%d, %d, %d, %d, %d", m.symbols(), m.bits, first, perSymbol, perBit)}
		b.Through(shape.Indexed{
			Func:      shape.Call(kernels.File("dvbs2_interleaver"), kernel.Index, layout),
			Footprint: shape.Rowwise(m.nLDPC, m.symbols()),
			Steady:    kernel.Steady{Expr: "dvbs2_interleaver(s, checked, n, s->run, " + layout.Expr + ")", Period: m.symbols()},
		}, 1)
	},
})

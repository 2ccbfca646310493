package dtv

import (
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
	Companions: modcodDialog("dtv_dvbs2_interleaver_bb", "Interleaver", s2Constellations),
	Build: func(b *family.Builder) {
		m, ok := modcodOf(b)
		if !ok {
			return
		}
		b.Rate = family.Ratio(m.nLDPC, m.symbols())
		first, perSymbol, perBit := m.interleaving()
		label := shape.Call(kernels.File("dvbs2_interleaver"), kernel.Const(m.bits), kernel.Const(first), kernel.Const(perSymbol), kernel.Const(perBit))
		b.Through(shape.Framewise{Func: label, In: m.nLDPC, Out: m.symbols()}, 1)
	},
})

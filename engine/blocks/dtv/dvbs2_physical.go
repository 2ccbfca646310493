package dtv

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "dtv.dvbs2_physical",
	Doc: `Makes a PLFRAME of each FECFRAME's symbols: it adds the header and the pilots, and scrambles all but the header.

A zero follows each symbol, for the pulse-shaping filter to fill in.`,
	Differs:  onlyS2 + "A goldcode out of range is refused, where stock takes 0. " + scaledTags,
	Variants: family.Suffixes("cc"),
	Params:   []family.Param{framesizeParam, rateParam, constellationParam, pilotsParam, goldcodeParam},
	Example:  example(framesizeParam, rateParam, constellationParam, pilotsParam),
	Companions: modcodDialog("dtv_dvbs2_physical_cc", "Physical Layer Framer", s2Constellations,
		menu("pilots", "Pilots", "PILOTS_OFF PILOTS_ON", ""), family.Field{For: "goldcode", Label: "Gold Code", Default: "0"}),
	Build: buildPhysical,
})

func buildPhysical(b *family.Builder) {
	m, ok := modcodOf(b)
	if !ok {
		return
	}
	p := plframe{m, b.Bool("pilots")}
	known, layout := append(p.header(), pilot), make([]int, 0, p.length())
	for i := range headerSymbols {
		layout = append(layout, ^i<<2)
	}
	data := 0
	for i, turns := range plScrambling(b.Int("goldcode"), p.length()-headerSymbols) {
		index := ^headerSymbols
		if !p.pilots || i%(pilotSpacing+pilotSymbols) < pilotSpacing {
			index, data = data, data+1
		}
		layout = append(layout, index<<2|int(turns))
	}
	b.Rate = family.Ratio(p.symbols(), 2*p.length())
	frame := shape.Call(kernels.File("dvbs2_physical"), kernel.Table("layout", kernel.I32, numbers(layout)), kernel.Table("known", kernel.CF32, known))
	b.Through(shape.Framewise{Func: frame, In: p.symbols(), Out: 2 * p.length()}, 1)
}

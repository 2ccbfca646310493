package dtv

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var snrRange = &family.Range{Min: -100, Max: 100}

var _ = family.Register(family.Family{
	Stock: "gocuda.dvbs2_demapper",
	Doc: `Turns each frame of DVB-S2 symbols into soft bits, and undoes their interleaving.

	y = (min |x − c₀|² − min |x − c₁|²) · Es/N0

c₀ and c₁ are the points whose label has a 0 and a 1 there, with a mean energy of 1. So a soft bit is a log-likelihood ratio, and
positive for a 1. Those of a symbol that is not finite are 0. All tags of a frame move to its first bit.`,
	Variants: family.Suffixes("cf"),
	Params: withMode(family.Param{
		Name: "snr", Type: kernel.F64, Range: snrRange, Default: 10.0, Get: "snr", Set: "set_snr",
		Doc: "Es/N0 in dB, for frames whose first symbol has no tag snr.",
	}),
	Example:    example(modeParams...),
	Companions: modeDialog("dvbs2_demapper_cf", "DVB-S2 Demapper", family.Field{For: "snr", Label: "Es/N0 (dB)"}),
	Build: func(b *family.Builder) {
		m, ok := modcodOf(b)
		if !ok {
			return
		}
		first, perSymbol, perBit := m.interleaving()
		demap := shape.Call(kernels.File("dvbs2_demapper"), kernel.Table("points", kernel.CF32, m.points()))
		demap.Defines = kernel.Defines{"BITS": m.bits, "FIRST_BIT": first, "PER_SYMBOL": perSymbol, "PER_BIT": perBit}
		soft, usual := b.ForPackets(shape.Packets{Func: demap}, family.Item{Type: b.Out, Width: 1}, b.Input(b.In, 1)), b.Float("snr")
		b.Output(soft, 1)
		frameEvery(b, m.symbols(), m.nLDPC, func(f *family.Framer, p family.Packet) {
			snr := min(max(realTag(p, snrKey, usual), snrRange.Min), snrRange.Max)
			tagFirst(f, p, f.Add(soft, m.nLDPC, []int64{kernel.RealDetail(math.Pow(10, snr/10))}, p.Span), "")
		})
	},
})

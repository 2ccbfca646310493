package dtv

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// bbScrambling returns the first n bits of the sequence that scrambles a baseband frame.
func bbScrambling(n int64) []byte {
	bits := []byte{0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1} // the register, from its last stage to its first
	for i := range n {
		bits = append(bits, bits[i]^bits[i+1])
	}
	return bits[15:]
}

var _ = family.Register(family.Family{
	Stock: "dtv.dvb_bbscrambler",
	Doc: `Adds the sequence of 1 + x¹⁴ + x¹⁵ to each baseband frame of K_bch bits, one to a byte.

It is its own inverse, so a receiver descrambles with it too.`,
	Variants:   family.Suffixes("bb"),
	Params:     []family.Param{standardParam, framesizeParam, rateParam},
	Example:    example(standardParam, framesizeParam, rateParam),
	Companions: []family.Companion{coderDialog("dtv_dvb_bbscrambler_bb", "BBscrambler")},
	Build: func(b *family.Builder) {
		f, ok := frameOf(b)
		if !ok {
			return
		}
		b.Rate.Multiple = f.kBCH
		sequence := kernel.Cycle("sequence", kernel.U8, numbers(bbScrambling(f.kBCH)))
		b.Through(shape.Map(shape.Call(kernels.File("dvb_bbscrambler"), sequence)), 1)
	},
})

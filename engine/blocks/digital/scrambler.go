package digital

import (
	"fmt"
	"math/bits"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var multiplicativeParams = []family.Param{
	{Name: "mask", Type: kernel.U64, Doc: "The register's taps."},
	{Name: "seed", Type: kernel.U64, Doc: "The register at the start."},
	{Name: "len", Type: kernel.U8, Range: &family.Range{Min: 0, Max: 63}, Doc: "The register's highest bit."},
}

func multiplicativeCompanion(id, label string) []family.Companion {
	return []family.Companion{{ID: id, Label: label, Category: family.Coding, Fields: []family.Field{
		{For: "mask", Type: "hex", Default: "0x8A"}, {For: "seed", Type: "hex", Default: "0x7F"}, {For: "len", Label: "Length", Default: "7"},
	}}}
}

var _ = family.Register(family.Family{
	Stock: "digital.scrambler",
	Doc: `Scrambles bits with a shift register that feeds its output back. On a GPU it runs as a parallel scan.

	y[n + len + 1] = x[n] + Σ mask[k] · y[n + k], modulo 2

The first outputs are the bits of the seed, from the lowest up. A byte's bit is its lowest.`,
	Variants:   family.Suffixes("bb"),
	Params:     multiplicativeParams,
	Companions: multiplicativeCompanion("digital_scrambler_bb", "Scrambler"),
	Build:      buildMultiplicativeScrambler,
})

var _ = family.Register(family.Family{
	Stock: "digital.descrambler",
	Doc: `Undoes scrambler_bb, from wherever in its stream it begins.

	y[n] = x[n] + Σ mask[k] · x[n + k − len − 1], modulo 2

Before the first input lie the bits of the seed, from the lowest up. A byte's bit is its lowest.`,
	Variants:   family.Suffixes("bb"),
	Params:     multiplicativeParams,
	Companions: multiplicativeCompanion("digital_descrambler_bb", "Descrambler"),
	Build:      buildDescrambler,
})

// seededRegister describes the stream of bits that leave a shift register. Bit k of the seed sets bit k of that stream.
type seededRegister struct {
	length     int64
	taps, seed uint64
	// strays has, at each place in the stream, what is fed back to it from the bits of mask and seed above the register.
	strays uint64
}

func newSeededRegister(b *family.Builder) seededRegister {
	mask, length := b.Word("mask"), b.Int("len")+1
	r := seededRegister{length: length, taps: mask & (1<<length - 1), seed: b.Word("seed")}
	for step := range 64 - length {
		r.strays |= parity(r.seed>>step&(mask^r.taps)) << (step + length)
	}
	return r
}

func parity(word uint64) uint64 { return uint64(bits.OnesCount64(word) % 2) }

// remaining passes those bits of a word that earlier runs have not used, at one bit for each item.
func remaining(b *family.Builder, name string, word uint64) kernel.Arg {
	return kernel.Integer(name, int64(word>>b.EarlierRuns))
}

// The scrambler runs in Galois form, which needs no parity: each output adds the taps to the bits that are still to leave.
func buildMultiplicativeScrambler(b *family.Builder) {
	r := newSeededRegister(b)
	taps := bits.Reverse64(r.taps) >> (64 - r.length)
	// The seed's bits must leave as they are, so what the earlier ones add to them is cancelled.
	flips := r.strays
	for k := range r.length {
		flips |= parity(r.seed<<(r.length-k)&r.taps) << k
	}
	scramble := shape.BinaryScan{
		Func: shape.Call(kernels.File("scrambler"), kernel.Integer("taps", int64(taps)), kernel.Const(r.length-1)),
		Bits: int(r.length), Step: galoisStep(taps),
	}
	start := shape.Call(kernels.File("scrambler_start"), kernel.Index, remaining(b, "seed", r.seed), remaining(b, "flips", flips))
	b.Output(b.Apply(scramble, b.Out, b.Apply(shape.Map(start), kernel.U8, b.Input(b.In, 1))), 1)
}

func buildDescrambler(b *family.Builder) {
	r := newSeededRegister(b)
	high, low := int64(r.taps>>32), int64(uint32(r.taps))
	descramble := shape.Indexed{
		Func: shape.Call(kernels.File("descrambler"), kernel.Const(high), kernel.Const(low), kernel.Const(r.length),
			remaining(b, "seed", r.seed), remaining(b, "flips", r.strays>>r.length)),
		Footprint: func(_ int, out kernel.Span) kernel.Span { return kernel.Span{Lo: out.Lo, Hi: out.Hi + r.length} },
		Reads:     int64(bits.OnesCount64(r.taps)) + 1,
		Steady:    kernel.Steady{Expr: fmt.Sprintf("descrambler(s, checked, n, %d, %d, %d, 0, 0)", high, low, r.length), From: "64"},
	}
	b.Output(b.Apply(descramble, b.Out, b.Apply(shape.PrependLastRun{Len: r.length}, kernel.U8, b.Input(b.In, 1))), 1)
}

package digital

import (
	"math/bits"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.glfsr_source",
	Doc: `Gives the pseudo-random sequence of a Galois linear feedback shift register, as bytes of 0 and 1 or floats of −1 and 1.

Each step gives the register's lowest bit, shifts it down, and adds the mask modulo 2 if that bit was 1.`,
	Differs: "A degree above 32 needs a mask, where stock reads beyond its table. " +
		"The period of degree 64 is 2⁶⁴ − 1, where stock's is undefined.",
	Variants: family.Suffixes("f b"),
	Params: []family.Param{
		{Name: "degree", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 64}, Doc: "The period is 2^degree − 1."},
		{Name: "repeat", Type: family.Bool, Default: true, Doc: "Whether to go on after one period."},
		{Name: "mask", Type: kernel.U64, Default: 0, Get: "mask", Doc: "The register's taps. 0 picks a primitive polynomial of the degree."},
		{Name: "seed", Type: kernel.U64, Default: 1, Doc: "The register at the start."},
	},
	Base: "sequences.GaloisSource", Methods: []string{"period()"},
	Companions: []family.Companion{{
		ID: "digital_glfsr_source_x", Label: "GLFSR Source", Category: family.WaveformGenerators, Source: true,
	}},
	Build: buildGaloisSource,
})

// lowTaps has the mask of each degree from 1 to 32, without its highest bit. They give stock's sequences.
var lowTaps = []uint64{
	0, 1, 1, 1, 2, 1, 1, 0x0E, 8, 4, 2, 0x29, 0x0D, 0x15, 1, 0x16,
	4, 0x13, 0x13, 4, 2, 1, 0x10, 0x0D, 4, 0x23, 0x13, 4, 2, 0x29, 4, 0x57,
}

// The register's state is computed once for each block of outputs. The block's words of 64 outputs follow from that.
const (
	wordsPerBlock = 64
	galoisBlock   = 64 * wordsPerBlock
)

// galoisStep returns one step of a Galois register.
func galoisStep(taps uint64) func(uint64) uint64 {
	return func(state uint64) uint64 { return state>>1 ^ state&1*taps }
}

// galoisSequence holds the tables from which the kernels compute a register's output at any index.
type galoisSequence struct {
	seed uint64
	// leaps[j] is the transition matrix for 2^j steps.
	leaps []shape.BitMatrix
	// words has a row for each word of a block: what each bit of the block's first state adds to that word.
	words []uint64
}

func newGaloisSequence(mask, seed uint64) galoisSequence {
	width, step := bits.Len64(mask|seed), galoisStep(mask)
	s := galoisSequence{seed, shape.Transition(width, 1, step).Doublings(63), make([]uint64, wordsPerBlock*width)}
	for bit := range width {
		for n, state := 0, uint64(1)<<bit; n < galoisBlock; n, state = n+1, step(state) {
			s.words[n/64*width+bit] |= state & 1 << (n % 64)
		}
	}
	return s
}

// after returns the state after so many steps.
func (s galoisSequence) after(steps int64) uint64 {
	state := s.seed
	for j, leap := range s.leaps {
		if steps>>j&1 == 1 {
			state = leap.Times(state)
		}
	}
	return state
}

// word returns all the bits of a parameter that may hold its default, or a derived number.
func word(b *family.Builder, name string) uint64 {
	if b.Value(name).Type == kernel.U64 {
		return b.Word(name)
	}
	return uint64(b.Int(name))
}

func buildGaloisSource(b *family.Builder) {
	degree := b.Int("degree")
	if word(b, "mask") == 0 {
		if degree > int64(len(lowTaps)) {
			b.Refuse("degree must be at most %d unless a mask is given, got %d", len(lowTaps), degree)
			return
		}
		b.Derive("mask", float64(1<<(degree-1)|lowTaps[degree-1]))
	}
	s := family.Carry(b, "sequence", func(last galoisSequence) galoisSequence {
		if !b.Initial() {
			return last
		}
		return newGaloisSequence(word(b, "mask"), word(b, "seed"))
	})
	if b.Rate = family.Varying(1, 1, nil); !b.Bool("repeat") && degree <= 62 {
		b.Rate.End = 1<<degree - 1 - b.EarlierRuns
	}

	width, blockLeaps := kernel.Const(int64(len(s.leaps[0]))), s.leaps[bits.TrailingZeros(galoisBlock):]
	states := shape.Call(kernels.File("galois_state"), kernel.Index, width,
		kernel.Integer("first", int64(s.after(b.EarlierRuns))), kernel.Words("leaps", slices.Concat(blockLeaps...)))
	words := shape.Spread{Func: shape.Call(kernels.File("galois_word"), width, kernel.Words("words", s.words)), By: wordsPerBlock}
	unpack := shape.Indexed{
		Func:      shape.Func{File: kernels.File("glfsr_source"), Defines: kernel.Defines{"SOFT": b.Out.Size / kernel.F32.Size}},
		Footprint: shape.Rowwise(1, 64), Reads: 64,
		Steady: kernel.Steady{Expr: "galois_bit((u32)(X0(s->run >> 6) >> (s->run & 63)), (int)(n - s->run))", Period: 32},
	}
	b.Output(b.Apply(unpack, b.Out, b.Apply(words, kernel.U64, b.Apply(shape.Map(states), kernel.U64))), 1)
}

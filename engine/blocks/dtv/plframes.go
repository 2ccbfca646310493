package dtv

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// A PLFRAME (clause 5.5) is a header and then slots of data, with a block of pilots between every 16 slots and the next.
const (
	slotSymbols   = 90
	headerSymbols = 90
	// sofSymbols are the header's first, which are the same in every frame.
	sofSymbols   = 26
	pilotSymbols = 36
	// pilotSpacing is the data symbols before each block of pilots.
	pilotSpacing = 16 * slotSymbols
)

// pilot is every pilot symbol, before it is scrambled.
const pilot = complex(math.Sqrt2/2, math.Sqrt2/2)

var goldcodeParam = family.Param{
	Name: "goldcode", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 1<<18 - 3},
	Doc: "The number of the sequence that scrambles the symbols. Broadcasts use 0.",
}

// plframe is the layout of a PLFRAME.
type plframe struct {
	modcod
	pilots bool
}

// pilotBlocks returns how many blocks of pilots the frame has. None ends it.
func (p plframe) pilotBlocks() int64 {
	if !p.pilots {
		return 0
	}
	return (p.symbols() - 1) / pilotSpacing
}

// length returns the frame's symbols, with header and pilots.
func (p plframe) length() int64 { return headerSymbols + p.symbols() + p.pilotBlocks()*pilotSymbols }

// header returns the symbols of the PLHEADER (clause 5.5.2), in π/2-BPSK.
func (p plframe) header() []complex128 {
	const sof, scrambling = 0x18D2E82, 0x719D83C953422DFA
	// The MODCOD and the size choose a word of a Reed-Muller code. Each of its bits is sent twice, inverted if there are pilots.
	signalled := p.number << 1
	if p.size == short {
		signalled |= 1
	}
	var word, code uint64
	for i, row := range []uint64{0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF, 0xFFFFFFFF} {
		word ^= row * uint64(signalled>>(5-i)&1)
	}
	for i := range 32 {
		code |= word >> i & 1 * 3 << (2 * i)
	}
	if code ^= scrambling; p.pilots {
		code ^= 0x5555555555555555
	}
	var symbols []complex128
	send := func(bits uint64, count int) {
		for i := count - 1; i >= 0; i-- {
			axis := []complex128{pilot, pilot * 1i}[len(symbols)%2]
			symbols = append(symbols, axis*complex(1-2*float64(bits>>i&1), 0))
		}
	}
	send(sof, sofSymbols)
	send(code, headerSymbols-sofSymbols)
	return symbols
}

// plScrambling returns by how many quarter turns, anticlockwise, each of the first n symbols after a header is turned
// (clause 5.5.4). Pilots count, and are turned too.
func plScrambling(goldcode, n int64) []byte {
	const period, apart = 1<<18 - 1, 1 << 17
	x, y := make([]byte, period), make([]byte, period)
	x[0] = 1
	for i := range 18 {
		y[i] = 1
	}
	for i := range period - 18 {
		x[i+18], y[i+18] = x[i+7]^x[i], y[i+10]^y[i+7]^y[i+5]^y[i]
	}
	gold := func(i int64) byte { return x[(i+goldcode)%period] ^ y[i%period] }
	turns := make([]byte, n)
	for i := range n {
		turns[i] = 2*gold(i+apart) + gold(i)
	}
	return turns
}

package shape

import (
	"math/bits"

	"gocuda/engine/kernel"
)

// Trellis is the polynomials of a convolutional code of rate 1/2 and constraint length 7. Bit j taps the input j steps
// ago, and bits 0 and 6 are set. A negative one inverts its symbol. Its decoders read symbols from 0 to 255.
type Trellis [2]int64

// TrellisMemory is the bits in a state of a Trellis.
const TrellisMemory = 6

// reversed converts a state with its newest bit lowest to the kernels' order, and back. It leaves −1 alone.
func reversed(state int64) int64 {
	if state < 0 {
		return state
	}
	return int64(bits.Reverse8(uint8(state)) >> (8 - TrellisMemory))
}

// taps returns the bits of a state, in the kernels' order, whose parity is symbol j for an input of 0. The bit above them is
// set if that is inverted.
func (t Trellis) taps(j int) int64 {
	if t[j] < 0 {
		return reversed(-t[j]>>1) | 1<<TrellisMemory
	}
	return reversed(t[j] >> 1)
}

// form returns a tiled decoder, which stores its decisions after every run of so many steps.
func (t Trellis) form(at kernel.Site, run int, tile int64, files ...kernel.File) kernel.Form {
	const butterflies = 1 << TrellisMemory / 2
	signs := make([]complex128, butterflies)
	for i := range signs {
		for j := range t {
			sign := 1 << (16 * j)
			if bits.OnesCount64(uint64(int64(2*i|1<<TrellisMemory)&t.taps(j)))%2 == 1 {
				sign = -sign
			}
			signs[i] += complex(float64(sign), 0)
		}
	}
	tiling := &kernel.Tiling{Lanes: 1, Tile: tile}
	if at.Device.Wide && at.Device.MaxLanes >= butterflies {
		tiling.Lanes = butterflies
	}
	return kernel.Form{
		Files:   append([]kernel.File{kernels.File("trellis")}, files...),
		Defines: kernel.Defines{"RUN": run},
		Fields:  kernel.Table("signs", kernel.I32, signs).Fields,
		Tiling:  tiling,
	}
}

// Viterbi decodes frames, to one bit in each output element. One launch serves any number of frames, across changes too.
type Viterbi struct {
	Trellis
	// Frame k has Bits outputs from k·Bits on. It is decoded from Symbols inputs from k·Stride on, but none from input Limit on.
	Bits, Stride, Symbols, Limit int64
	// InPackets takes each packet of the step's table for a frame instead.
	InPackets bool
	// Start and End are the states of a frame's encoder, newest bit lowest, or −1 if unknown. Without a Start the
	// decoder warms up on the symbols before the frame, or on the frame's last ones if it is Circular (tail-biting).
	Start, End int64
	Circular   bool
}

const (
	// Paths merge within so many steps, even where the code is punctured to rate 7/8.
	margin = 96
	// ViterbiAhead is how many symbols must follow a frame for its last bits to be as good as the others.
	ViterbiAhead = 2 * (margin - TrellisMemory)
)

func (v Viterbi) Form(at kernel.Site) kernel.Form {
	const window, teams = 512, 4
	form := v.form(at, 16, window, kernels.File("viterbi_windows"), kernels.File("viterbi"))
	if at.Device.Wide {
		form.Files = append(form.Files, kernels.File("viterbi_teams"))
		form.Defines["TAPS0"], form.Defines["TAPS1"], form.Defines["ROWS_AT_ONCE"] = v.taps(0), v.taps(1), 8
		form.Tiling.Tile, form.Tiling.Copies = teams*window, 32
	}
	form.Defines["WINDOW"] = window
	form.Defines["MARGIN"], form.Defines["CIRCULAR"], form.Defines["IN_PACKETS"] = margin, 0, 0
	if v.Circular {
		form.Defines["CIRCULAR"] = 1
	} else if v.Start < 0 {
		form.Retain = 2 * margin
	}
	before := form.Retain
	form.Fields = append(form.Fields, fieldsOf(kernel.Integer("start", reversed(v.Start)), kernel.Integer("end", reversed(v.End)))...)
	if v.InPackets {
		form.Defines["IN_PACKETS"] = 1
		return withTables(form, func(_ *kernel.Form, table kernel.Packets) {
			if table.Rows > 0 {
				table.In[0].Lo = max(table.In[0].Lo-before, 0)
			}
		})
	}
	form.Footprint = func(_ int, out kernel.Span) kernel.Span {
		frames := out.Rows(v.Bits)
		return kernel.Span{Lo: max(frames.Lo*v.Stride-before, 0), Hi: min((frames.Hi-1)*v.Stride+v.Symbols, v.Limit)}
	}
	form.Tiling.Epochs, form.Fields = true, append(form.Fields, fieldsOf(
		kernel.Integer("bits", v.Bits), kernel.Integer("window", kernel.CeilDiv(v.Bits, kernel.CeilDiv(v.Bits, window))),
		kernel.Integer("stride", v.Stride), kernel.Integer("symbols", v.Symbols), kernel.Integer("limit", v.Limit),
	)...)
	return form
}

// ViterbiBytes decodes an endless stream to bytes, first bit highest. Its input starts with ViterbiLead symbols of the
// past. Each byte comes out four bytes late, and depends on no later symbol.
type ViterbiBytes struct{ Trellis }

const (
	warmBytes = 16
	// ViterbiLead covers the warm-up, and the two further steps that a byte takes to leave the shift register.
	ViterbiLead = 16*warmBytes + 2*(8-TrellisMemory)
)

func (v ViterbiBytes) Form(at kernel.Site) kernel.Form {
	const tile = 64
	form := v.form(at, 8, tile, kernels.File("viterbi_bytes"))
	form.Defines["WARM"], form.Defines["DELAY"] = warmBytes, 3
	form.Tiling.Groups = func(tiles int) int { return tiles + 1 }
	form.Footprint = func(_ int, out kernel.Span) kernel.Span {
		return kernel.Span{Lo: 16 * (out.Lo - out.Lo%tile), Hi: 16*out.Hi + ViterbiLead}
	}
	return form
}

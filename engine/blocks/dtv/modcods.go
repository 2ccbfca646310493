package dtv

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"gocuda/engine/family"
)

// The constellations of DVB-S2.
const (
	qpsk   = "MOD_QPSK"
	psk8   = "MOD_8PSK"
	apsk16 = "MOD_16APSK"
	apsk32 = "MOD_32APSK"

	s2Constellations = qpsk + " " + psk8 + " " + apsk16 + " " + apsk32
)

// modulations lists each constellation's rates, in the order of their MODCOD numbers (table 12). radii has those of
// each rate's outer rings, over the innermost one's (tables 9 and 10).
var modulations = map[string]struct {
	bits, firstNumber int64
	rates             string
	radii             [][]float64
	// rings and degrees place each label's point. Ring 0 is the innermost.
	rings   string
	degrees []float64
}{
	qpsk: {bits: 2, firstNumber: 1, rates: s2NormalRates, rings: "0000", degrees: []float64{45, -45, 135, -135}},
	psk8: {
		bits: 3, firstNumber: 12, rates: "C3_5 C2_3 C3_4 C5_6 C8_9 C9_10",
		rings: "00000000", degrees: []float64{45, 0, 180, -135, 90, -45, 135, -90},
	},
	apsk16: {
		bits: 4, firstNumber: 18, rates: "C2_3 C3_4 C4_5 C5_6 C8_9 C9_10",
		radii: [][]float64{{3.15}, {2.85}, {2.75}, {2.70}, {2.60}, {2.57}},
		rings: "1111111111110000", degrees: []float64{45, -45, 135, -135, 15, -15, 165, -165, 75, -75, 105, -105, 45, -45, 135, -135},
	},
	apsk32: {
		bits: 5, firstNumber: 24, rates: "C3_4 C4_5 C5_6 C8_9 C9_10",
		radii: [][]float64{{2.84, 5.27}, {2.72, 4.87}, {2.64, 4.64}, {2.54, 4.33}, {2.53, 4.30}},
		rings: "11111111222222221010101022222222",
		degrees: []float64{
			45, 75, -45, -75, 135, 105, -135, -105, 22.5, 67.5, -45, -90, 135, 90, -157.5, -112.5,
			15, 45, -15, -45, 165, 135, -165, -135, 0, 45, -22.5, -67.5, 157.5, 112.5, 180, -135,
		},
	},
}

// modcod is one of DVB-S2's pairs of a constellation and a code, in one size of frame.
type modcod struct {
	frame
	constellation string
	// bits are those of one symbol, and number is the MODCOD field of the header.
	bits, number int64
}

// modcodOf returns what the parameters framesize, rate and constellation name, or refuses them.
func modcodOf(b *family.Builder) (_ modcod, ok bool) {
	constellation := member(b, constellationParam)
	modulation, ok := modulations[constellation]
	if !ok {
		b.Refuse("constellation must be one of DVB-S2 (%s), got %s", listed(s2Constellations), constellation)
		return modcod{}, false
	}
	f, ok := s2FrameOf(b)
	at := slices.Index(strings.Fields(modulation.rates), f.rate)
	if at < 0 {
		b.Refuse("rate must be one that DVB-S2 has with %s (%s), got %s", constellation, listed(modulation.rates), f.rate)
	}
	return modcod{f, constellation, modulation.bits, modulation.firstNumber + int64(at)}, ok && at >= 0
}

func listed(members string) string { return strings.Join(strings.Fields(members), ", ") }

// symbols returns how many symbols carry a FECFRAME.
func (m modcod) symbols() int64 { return m.nLDPC / m.bits }

// points returns the point of each label, with a mean energy of 1. A symbol's first bit is its label's highest.
func (m modcod) points() []complex128 {
	modulation, radii := modulations[m.constellation], []float64{1}
	if modulation.radii != nil {
		radii = append(radii, modulation.radii[m.number-modulation.firstNumber]...)
	}
	var energy float64
	for _, ring := range modulation.rings {
		energy += radii[ring-'0'] * radii[ring-'0'] / float64(len(modulation.rings))
	}
	points := make([]complex128, len(modulation.rings))
	for label, ring := range modulation.rings {
		points[label] = cmplx.Rect(radii[ring-'0']/math.Sqrt(energy), modulation.degrees[label]*math.Pi/180)
	}
	return points
}

// interleaving describes the bit interleaver (clause 5.3.3): bit j of symbol s, counted from the label's highest, is bit
// first + s·perSymbol + j·perBit of the FECFRAME.
func (m modcod) interleaving() (first, perSymbol, perBit int64) {
	switch {
	case m.constellation == qpsk:
		return 0, 2, 1
	case m.constellation == psk8 && m.rate == "C3_5":
		return 2 * m.symbols(), 1, -m.symbols()
	}
	return 0, 1, m.symbols()
}

// onlyS2 is how each twin that calls modcodOf differs from stock's block.
const onlyS2 = "It takes only the modes of DVB-S2, and none of DVB-S2X. "

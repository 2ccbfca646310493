package dtv

import (
	"slices"

	"gocuda/engine/family"
)

// The frame sizes.
const (
	normal = "FECFRAME_NORMAL"
	medium = "FECFRAME_MEDIUM"
	short  = "FECFRAME_SHORT"
)

// frame is a FECFRAME: BCH turns kBCH bits into nBCH, and LDPC turns those into nLDPC.
type frame struct {
	// size and rate are members of stock's enumerations.
	size, rate        string
	kBCH, nBCH, nLDPC int64
	// The BCH code is over GF(2^m), and corrects t errors.
	m, t int64
}

// bchLengths has N_bch by size and rate: tables 5a and 5b, and then those of EN 302 307-2, which is DVB-S2X.
// DVB-T2's frames are among those of DVB-S2.
var bchLengths = map[string]map[string]int64{
	normal: {
		"C1_4": 16200, "C1_3": 21600, "C2_5": 25920, "C1_2": 32400, "C3_5": 38880, "C2_3": 43200, "C3_4": 48600, "C4_5": 51840,
		"C5_6": 54000, "C8_9": 57600, "C9_10": 58320,

		"C2_9_VLSNR": 14400, "C13_45": 18720, "C9_20": 29160, "C90_180": 32400, "C96_180": 34560, "C11_20": 35640, "C100_180": 36000,
		"C104_180": 37440, "C26_45": 37440, "C18_30": 38880, "C28_45": 40320, "C23_36": 41400, "C116_180": 41760, "C20_30": 43200,
		"C124_180": 44640, "C25_36": 45000, "C128_180": 46080, "C13_18": 46800, "C132_180": 47520, "C22_30": 47520,
		"C135_180": 48600, "C140_180": 50400, "C7_9": 50400, "C154_180": 55440,
	},
	short: {
		"C1_4": 3240, "C1_3": 5400, "C2_5": 6480, "C1_2": 7200, "C3_5": 9720, "C2_3": 10800, "C3_4": 11880, "C4_5": 12600,
		"C5_6": 13320, "C8_9": 14400,

		"C11_45": 3960, "C4_15": 4320, "C14_45": 5040, "C7_15": 7560, "C8_15": 8640, "C26_45": 9360, "C32_45": 11520,
		"C1_5_VLSNR_SF2": 2680, "C11_45_VLSNR_SF2": 3960, "C1_5_VLSNR": 3240, "C4_15_VLSNR": 4320, "C1_3_VLSNR": 5400,
	},
	medium: {"C1_5_MEDIUM": 5840, "C11_45_MEDIUM": 7920, "C1_3_MEDIUM": 10800},
}

// findFrame returns the frame of a size and a rate, if DVB-S2 or DVB-S2X has one.
func findFrame(size, rate string) (_ frame, found bool) {
	f := frame{size: size, rate: rate, t: 12}
	switch size {
	case normal:
		f.nLDPC, f.m = 64800, 16
		if t, weaker := map[string]int64{"C2_3": 10, "C5_6": 10, "C8_9": 8, "C9_10": 8}[rate]; weaker {
			f.t = t
		}
	case medium:
		f.nLDPC, f.m = 32400, 15
	case short:
		f.nLDPC, f.m = 16200, 14
	}
	f.nBCH, found = bchLengths[size][rate]
	f.kBCH = f.nBCH - f.m*f.t
	return f, found
}

// extended reports whether only DVB-S2X has the frame.
func (f frame) extended() bool {
	return slices.Index(rates.Members, f.rate) > slices.Index(rates.Members, "C9_10")
}

// frameOf returns the frame that the parameters framesize and rate name, or refuses them.
func frameOf(b *family.Builder) (_ frame, ok bool) {
	f, ok := findFrame(member(b, framesizeParam), member(b, rateParam))
	if !ok {
		b.Refuse("rate must be one that %s has, got %s", f.size, f.rate)
	}
	return f, ok
}

// s2FrameOf is frameOf for a block that lacks DVB-S2X.
func s2FrameOf(b *family.Builder) (_ frame, ok bool) {
	f, ok := frameOf(b)
	if ok && f.extended() {
		b.Refuse("rate must be one of DVB-S2, got %s, which is of DVB-S2X", f.rate)
		return f, false
	}
	return f, ok
}

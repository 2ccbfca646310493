package dtv

import (
	"slices"
	"strings"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// The enumerations of gnuradio.dtv, which are the same in every 3.10. This package knows their members by name.
var (
	standards  = enum("dvb_standard_t", "STANDARD_DVBS2 STANDARD_DVBT2")
	framesizes = enum("dvb_framesize_t", "FECFRAME_SHORT FECFRAME_NORMAL FECFRAME_MEDIUM")
	rates      = enum("dvb_code_rate_t", `C1_4 C1_3 C2_5 C1_2 C3_5 C2_3 C3_4 C4_5 C5_6 C7_8 C8_9 C9_10 C13_45 C9_20 C90_180 C96_180
		C11_20 C100_180 C104_180 C26_45 C18_30 C28_45 C23_36 C116_180 C20_30 C124_180 C25_36 C128_180 C13_18 C132_180 C22_30 C135_180
		C140_180 C7_9 C154_180 C11_45 C4_15 C14_45 C7_15 C8_15 C32_45 C2_9_VLSNR C1_5_MEDIUM C11_45_MEDIUM C1_3_MEDIUM C1_5_VLSNR_SF2
		C11_45_VLSNR_SF2 C1_5_VLSNR C4_15_VLSNR C1_3_VLSNR C_OTHER`)
	constellations = enum("dvb_constellation_t", `MOD_QPSK MOD_16QAM MOD_64QAM MOD_256QAM MOD_8PSK MOD_8APSK MOD_16APSK MOD_8_8APSK
		MOD_32APSK MOD_4_12_16APSK MOD_4_8_4_16APSK MOD_64APSK MOD_8_16_20_20APSK MOD_4_12_20_28APSK MOD_128APSK MOD_256APSK MOD_BPSK
		MOD_BPSK_SF2 MOD_8VSB MOD_OTHER`)
	pilotModes = enum("dvbs2_pilots_t", "PILOTS_OFF PILOTS_ON")
)

func enum(class, members string) *family.Enum {
	return &family.Enum{Class: "dtv." + class, Members: strings.Fields(members)}
}

// The parameters that say what is on the air.
var (
	standardParam      = family.Param{Name: "standard", Type: kernel.I32, Enum: standards, Doc: "DVB-S2 or DVB-T2."}
	framesizeParam     = family.Param{Name: "framesize", Type: kernel.I32, Enum: framesizes, Doc: "The size of a coded frame: 64,800 bits if normal, and 16,200 if short."}
	rateParam          = family.Param{Name: "rate", Type: kernel.I32, Enum: rates, Doc: "The rate of the LDPC code."}
	constellationParam = family.Param{Name: "constellation", Type: kernel.I32, Enum: constellations, Doc: "The modulation."}
	pilotsParam        = family.Param{Name: "pilots", Type: kernel.I32, Enum: pilotModes, Doc: "Whether a block of 36 pilots follows every 16 slots."}
)

// member returns the name of an enumerated parameter's value: "C1_2".
func member(b *family.Builder, p family.Param) string { return p.Enum.Members[b.Int(p.Name)] }

// example returns arguments for a family's Example: short frames of rate 1/2, in QPSK with pilots.
func example(params ...family.Param) family.Values {
	chosen, values := []string{"STANDARD_DVBS2", "FECFRAME_SHORT", "C1_2", "MOD_QPSK", "PILOTS_ON"}, family.Values{}
	for _, p := range params {
		at := slices.IndexFunc(p.Enum.Members, func(name string) bool { return slices.Contains(chosen, name) })
		values[p.Name] = family.Number(float64(max(at, 0)))
	}
	return values
}

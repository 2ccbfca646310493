package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

const (
	cpmChain   = "\n\n\tchar_to_float → interp_fir_filter_fff → frequency_modulator_fc"
	cpmDiffers = "Its phase does not drift, where stock's gathers a float32's rounding at every sample."
)

func cpmSamples(initial any) family.Param {
	return family.Param{Name: "samples_per_sym", Type: kernel.I32, Default: initial, Get: "samples_per_sym", Doc: "Outputs for each symbol."}
}

func cpmLength(initial any) family.Param {
	return family.Param{Name: "L", Type: kernel.I32, Default: initial, Doc: "The length of the pulse, in symbols."}
}

func cpmBeta(doc string) family.Param {
	return family.Param{Name: "beta", Type: kernel.F64, Default: 0.3, Get: "beta", Doc: doc}
}

func cpmFields(samples string, more ...family.Field) []family.Field {
	return append(more,
		family.Field{For: "samples_per_sym", ID: "samples_per_symbol", Label: "Samples per Symbol", Default: samples},
		family.Field{For: "L", Label: "Pulse Duration (Symbols)", Default: "4"})
}

var _ = family.Register(family.Family{
	Stock:    "digital.cpmmod",
	Doc:      "Modulates a carrier's phase continuously, with signed bytes such as ±1 and ±3." + cpmChain,
	Differs:  cpmDiffers,
	Variants: family.Suffixes("bc"),
	Params: []family.Param{
		{
			Name: "type", Type: kernel.I32, Get: "type", Doc: "The shape of the frequency pulse.",
			Enum: &family.Enum{Class: "analog.cpm.cpm_type", Members: []string{"LRC", "LSRC", "LREC", "TFM", "GAUSSIAN"}},
		},
		{Name: "h", Type: kernel.F32, Get: "index", Doc: "The modulation index: a symbol of 1 turns the phase by π · h."},
		cpmSamples(nil),
		cpmLength(nil),
		cpmBeta("The roll-off of LSRC, or the bandwidth-time product of GAUSSIAN."),
	},
	Methods: []string{"taps()", "make_gmskmod_bc(samples_per_sym, L, beta)"},
	Companions: []family.Companion{{
		ID: "digital_cpmmod_bc", Label: "Continuous Phase Modulation", Category: family.Modulators,
		Fields: cpmFields("4",
			family.Field{For: "type", Label: "Pulse", Type: "enum", Default: "analog.cpm.LREC"},
			family.Field{For: "h", ID: "mod_index", Label: "Modulation Index", Default: "0.5"}),
		Imports: []string{"from gnuradio import analog, gr"},
	}},
})

var _ = family.Register(family.Family{
	Stock:    "digital.gmskmod",
	Doc:      "Makes GMSK of signed bytes of ±1. It is a cpmmod_bc with a Gaussian pulse and an index of 0.5." + cpmChain,
	Differs:  cpmDiffers,
	Variants: family.Suffixes("bc"),
	Params:   []family.Param{cpmSamples(2), cpmLength(4), cpmBeta("The bandwidth-time product.")},
	Methods:  []string{"taps()", "type()", "index()"},
	Companions: []family.Companion{{
		ID: "digital_gmskmod_bc", Label: "GMSK Modulator", Category: family.Modulators,
		Fields: cpmFields("2", family.Field{For: "beta", ID: "bt", Label: "Bandwidth-Time Product"}),
	}},
})

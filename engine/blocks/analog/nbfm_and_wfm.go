package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var (
	audioRate  = family.Param{Name: "audio_rate", Type: kernel.I64, Doc: "The audio's sample rate."}
	quadRate   = family.Param{Name: "quad_rate", Type: kernel.I64, Doc: "The carrier's sample rate, a multiple of audio_rate."}
	wholeRatio = []string{"${quad_rate % audio_rate == 0}"}
)

func maxDev(hertz float64, setter string) family.Param {
	return family.Param{Name: "max_dev", Type: kernel.F64, Default: hertz, Set: setter, Doc: "The deviation for audio of ±1, in hertz."}
}

var _ = family.Register(family.Family{
	Stock: "analog.wfm_rcv",
	Doc: `Demodulates mono broadcast FM, with a deviation of 75 kHz giving ±1.

	quadrature_demod_cf → fir_filter_fff → fm_deemph`,
	Variants: family.Only(kernel.CF32, kernel.F32),
	Params: []family.Param{
		{Name: "quad_rate", Type: kernel.F64, Doc: "The input's sample rate."},
		{Name: "audio_decimation", Type: kernel.I64, Doc: "Inputs for each audio sample."},
	},
	Companions: []family.Companion{{ID: "analog_wfm_rcv", Label: "WBFM Receive", Category: family.Modulators}},
})

var _ = family.Register(family.Family{
	Stock: "analog.nbfm_rx",
	Doc: `Demodulates narrow-band FM to audio of up to 2.7 kHz.

	quadrature_demod_cf → fm_deemph → fir_filter_fff`,
	Variants:   family.Only(kernel.CF32, kernel.F32),
	Params:     []family.Param{audioRate, quadRate, tau, maxDev(5e3, "set_max_deviation")},
	Companions: []family.Companion{{ID: "analog_nbfm_rx", Label: "NBFM Receive", Category: family.Modulators, Asserts: wholeRatio}},
})

var _ = family.Register(family.Family{
	Stock: "analog.nbfm_tx",
	Doc: `Modulates audio of up to 4.5 kHz as narrow-band FM.

	interp_fir_filter_fff → fm_preemph → frequency_modulator_fc`,
	Differs:  "Its phase does not drift.",
	Variants: family.Only(kernel.F32, kernel.CF32),
	Params:   []family.Param{audioRate, quadRate, tau, maxDev(5e3, "set_max_deviation"), fh},
	Companions: []family.Companion{{
		ID: "analog_nbfm_tx", Label: "NBFM Transmit", Category: family.Modulators, Fields: []family.Field{fhField}, Asserts: wholeRatio,
	}},
})

var _ = family.Register(family.Family{
	Stock: "analog.wfm_tx",
	Doc: `Modulates audio as mono broadcast FM. Its filter is that of the installed GNU Radio's wfm_tx.

	interp_fir_filter_fff → fm_preemph → frequency_modulator_fc`,
	Differs:  "Its phase does not drift.",
	Variants: family.Only(kernel.F32, kernel.CF32),
	Params:   []family.Param{audioRate, quadRate, tau, maxDev(75e3, ""), fh},
	Companions: []family.Companion{{
		ID: "analog_wfm_tx", Label: "WBFM Transmit", Category: family.Modulators, Fields: []family.Field{fhField}, Asserts: wholeRatio,
	}},
})

var _ = family.Register(family.Family{
	Stock: "analog.wfm_rcv_pll",
	Doc: `Demodulates stereo broadcast FM. A PLL on the pilot gives the carrier of the difference between the channels.

	left, right = fm_deemph(sum ± difference)`,
	Differs:  "It keeps the tail that stock's FFT filters drop.",
	Variants: family.Only(kernel.CF32, kernel.F32),
	Params: []family.Param{
		{Name: "demod_rate", Type: kernel.F64, Doc: "The input's sample rate."},
		{Name: "audio_decimation", Type: kernel.I64, Doc: "Inputs for each audio sample."},
		{Name: "deemph_tau", Type: kernel.F64, Doc: tau.Doc},
	},
	Companions: []family.Companion{{
		ID: "analog_wfm_rcv_pll", Label: "WBFM Receive PLL", Category: family.Modulators,
		Fields: []family.Field{
			{For: "demod_rate", ID: "quad_rate", Label: "Quadrature Rate"}, {For: "deemph_tau", Label: "Deemphasis Tau", Default: "75e-6"},
		},
		Outputs: []family.Socket{{Label: "Lout"}, {Label: "Rout"}},
	}},
})

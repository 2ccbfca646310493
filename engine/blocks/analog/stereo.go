package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "analog.wfm_rcv_pll",
	Doc: `Demodulates stereo broadcast FM. A PLL on the pilot gives the carrier of the difference between the channels.

	left, right = fm_deemph(sum ± difference)`,
	Differs:  "It keeps the tail that stock's FFT filters drop.",
	Variants: family.Only(kernel.CF32, kernel.F32),
	Params: []family.Param{
		{Name: "demod_rate", Type: kernel.F64, Doc: "The input's sample rate."},
		{Name: "audio_decimation", Type: kernel.I64, Doc: "Inputs for each audio sample."},
		{Name: "deemph_tau", Type: kernel.F64, Doc: "The time constant in seconds: 75 µs in the Americas, 50 µs in Europe."},
	},
	Companions: []family.Companion{{
		ID: "analog_wfm_rcv_pll", Label: "WBFM Receive PLL", Category: family.Modulators,
		Fields: []family.Field{
			{For: "demod_rate", ID: "quad_rate", Label: "Quadrature Rate"}, {For: "deemph_tau", Label: "Deemphasis Tau", Default: "75e-6"},
		},
		Outputs: []family.Socket{{Label: "Lout"}, {Label: "Rout"}},
	}},
})

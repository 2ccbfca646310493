package analog

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

var _ = block.Register(block.Family{
	Stock: "analog.fm_deemph",
	Doc: `Undoes a broadcaster's pre-emphasis. It is an iir_filter_ffd, by the bilinear transform.

	H(s) = 1 / (1 + s · tau)`,
	Variants: block.Only(kernel.F32, kernel.F32),
	Params: []block.Param{
		{Name: "fs", Type: kernel.F64, Doc: "The sample rate."},
		{Name: "tau", Type: kernel.F64, Default: 75e-6, Doc: "The time constant in seconds: 75 µs in the Americas, 50 µs in Europe."},
	},
	Companions: []block.Companion{{
		ID: "analog_fm_deemph", Label: "FM Deemphasis", Category: block.Modulators,
		Fields: []block.Field{block.SampleRate("fs")},
	}},
})

var _ = block.Register(block.Family{
	Stock: "analog.wfm_rcv",
	Doc: `Demodulates mono broadcast FM, with a deviation of 75 kHz giving ±1.

	quadrature_demod_cf → fir_filter_fff → fm_deemph`,
	Variants: block.Only(kernel.CF32, kernel.F32),
	Params: []block.Param{
		{Name: "quad_rate", Type: kernel.F64, Doc: "The input's sample rate."},
		{Name: "audio_decimation", Type: kernel.I64, Doc: "Inputs for each audio sample."},
	},
	Companions: []block.Companion{{ID: "analog_wfm_rcv", Label: "WBFM Receive", Category: block.Modulators}},
})

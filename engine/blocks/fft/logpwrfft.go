package fft

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "fft.logpwrfft",
	Doc: `Gives power spectra in decibels, at about frame_rate a second. Stock has it in the module fft.logpwrfft.

	stream_to_vector → keep_one_in_n → FFT → complex_to_mag_squared → single_pole_iir_filter_ff → nlog10_ff`,
	Differs:  "An empty bin has the floor of nlog10_ff, which is lower than stock's.",
	Variants: []family.Variant{{Suffix: "_c", In: kernel.CF32, Out: kernel.F32}, {Suffix: "_f", In: kernel.F32, Out: kernel.F32}},
	Params: []family.Param{
		{Name: "sample_rate", Type: kernel.F64, Get: "sample_rate", Set: "set_sample_rate", Doc: "The input's sample rate."},
		{Name: "fft_size", Type: kernel.I64, Doc: "Bins in each spectrum."},
		{Name: "ref_scale", Type: kernel.F64, Doc: "The peak-to-peak amplitude of a complex tone that has 0 dB in all."},
		{Name: "frame_rate", Type: kernel.F64, Get: "frame_rate", Doc: "Spectra wanted each second."},
		{Name: "avg_alpha", Type: kernel.F64, Get: "avg_alpha", Set: "set_avg_alpha", Doc: "The weight of each new spectrum."},
		{Name: "average", Type: family.Bool, Get: "average", Set: "set_average", Doc: "Whether to smooth the spectra."},
		{Name: "win", Type: family.Object, Default: "None", Doc: "A function from a length to a window; by default Blackman-Harris."},
		{Name: "shift", Type: family.Bool, Default: false, Doc: "Whether zero frequency is in the middle of the spectrum."},
	},
	Methods: []string{"decimation()", "set_decimation(decim)", "set_vec_rate(vec_rate)"},
	Companions: []family.Companion{{
		ID: "logpwrfft_x", Label: "Log Power FFT", Category: family.FourierAnalysis,
		Fields: []family.Field{
			{For: "sample_rate", Default: "samp_rate"},
			{For: "fft_size", Label: "FFT Size", Default: "1024"},
			{For: "ref_scale", Label: "Reference Scale", Default: "2"},
			{For: "frame_rate", Default: "30"},
			{For: "avg_alpha", Label: "Average Alpha", Default: "1.0"},
			{For: "average", Default: "False"},
		},
		Args:    map[string]string{"win": "None"},
		Imports: []string{"from gnuradio.fft import logpwrfft"},
		Outputs: []family.Socket{{Vlen: "${fft_size}"}},
	}},
})

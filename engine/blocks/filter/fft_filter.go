package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var threadsField = family.Field{For: "nthreads", Label: "Threads", Hide: "part"}

var _ = family.Register(family.Family{
	Stock: "filter.fft_filter",
	Doc: `Filters with a finite impulse response, and decimates. It is fir_filter, which uses FFTs wherever they pay.

	y[n] = Σ taps[k] · x[n · decimation − k]`,
	Differs: "It waits for no block to fill, and so keeps the stream's tail. New taps start on the past samples, as " +
		"fir_filter's do, where stock starts from silence. Its rounding is that of a direct filter, and a NaN spoils only the " +
		"outputs whose taps cover it, where stock spreads both over a block.",
	Variants: family.Suffixes("ccc ccf fff"),
	Inherits: family.Decimator,
	Params: []family.Param{
		settableDecimation,
		taps,
		family.Threads,
	},
	Companions: []family.Companion{
		{
			ID: "fft_filter_xxx", Label: "FFT Filter", Category: family.Filters,
			Fields: []family.Field{decimField, threadsField, delayField}, After: delayCall,
		},
		lowPass.companion(family.Companion{
			ID: "filter_fft_low_pass_filter", Label: "FFT Low Pass Filter", Fields: []family.Field{decimField, threadsField},
		}),
		raisedCosine.companion(family.Companion{
			ID: "filter_fft_rrc_filter", Label: "FFT Root Raised Cosine Filter", Fields: []family.Field{decimField, threadsField},
		}),
	},
	Build: func(b *family.Builder) {
		b.Through(fir(b), 1)
		b.History = 1
	},
})

var _ = family.Register(family.Family{
	Stock: "filter.freq_xlating_fft_filter",
	Doc: `Moves a channel to zero frequency, filters it and decimates.

	fft_filter_ccc, with its taps moved to center_freq → rotator_cc`,
	Differs:  "Its oscillator does not drift, and it keeps the stream's tail.",
	Variants: family.Suffixes("ccc"),
	Params: []family.Param{
		{Name: "decim", Type: kernel.I64, Doc: decimation.Doc},
		{Name: "taps", Type: family.Tap, Length: taps.Length, Set: "set_taps", Doc: taps.Doc},
		{Name: "center_freq", Type: kernel.F64, Set: "set_center_freq", Doc: "The frequency that moves to zero."},
		{Name: "samp_rate", Type: kernel.F64, Doc: "The input's sample rate."},
	},
	Methods: []string{"set_nthreads(nthreads)", "declare_sample_delay(samp_delay)"},
	Companions: []family.Companion{{
		ID: "freq_xlating_fft_filter_ccc", Label: "Frequency Xlating FFT Filter", Category: family.Channelizers,
		Fields: []family.Field{
			{For: "decim", Label: "Decimation", Default: "1"}, {For: "center_freq", Label: "Center Frequency", Default: "0"},
			family.SampleRate("samp_rate"), delayField, {ID: "nthreads", Label: "Threads", Type: "int", Default: "1", Hide: "part"},
		},
		After: append([]string{"set_nthreads(${nthreads})"}, delayCall...), Callbacks: []string{"set_nthreads(${nthreads})"},
	}},
})

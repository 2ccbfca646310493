package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "filter.freq_xlating_fir_filter",
	Doc: `Moves a channel to zero frequency, filters it and decimates.

	y[n] = Σ taps[k] · x[m] · exp(−jω · (m + (len(taps) − 1) / 2)),  m = n · decimation − k

Here ω = 2π · center_freq / sampling_freq. A retune is continuous in phase at the filter's centre. It can also come
as a pair, or as "freq" in a dictionary, on the freq port. A freq tag marks each change.`,
	Differs:  "Its oscillator does not drift. " + longerTaps,
	Variants: family.Suffixes("ccc ccf fcc fcf scc scf"),
	Inherits: family.Decimator,
	Params: []family.Param{
		decimation,
		taps,
		{
			Name: "center_freq", Type: kernel.F64, Range: family.Finite, Get: "center_freq", Set: "set_center_freq",
			Doc: "The frequency that moves to zero.",
		},
		{Name: "sampling_freq", Type: kernel.F64, Range: family.Finite, Doc: "The input's sample rate."},
	},
	Messages: family.Handlers{"freq": family.Sets("center_freq", "freq")},
	Companions: []family.Companion{{
		ID: "freq_xlating_fir_filter_xxx", Label: "Frequency Xlating FIR Filter", Category: family.Channelizers,
		Fields: []family.Field{
			decimField, {For: "center_freq", Label: "Center Frequency", Default: "0"}, family.SampleRate("sampling_freq"),
		},
	}},
	Build: func(b *family.Builder) {
		f, rate := fir(b), b.Float("sampling_freq")
		if rate == 0 {
			b.Refuse("sampling_freq must not be zero, got 0")
		}
		turns, before := b.Float("center_freq")/rate, 0.0
		if old := b.Previous("center_freq"); old != nil {
			before = real(old[0]) / rate
		}
		mix := b.Oscillator(kernel.Turns(-turns), f.Decimation, func(phase kernel.Angle) kernel.Angle {
			return phase + kernel.Turns((before-turns)*float64(len(f.Taps)-1)/2)
		})
		f.Mix = &mix
		b.Through(f, 1)
		if b.Changed("center_freq") || b.Changed("taps") {
			b.Tag(family.Tag{Key: "freq", Value: b.Float("center_freq"), Signed: true})
		}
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

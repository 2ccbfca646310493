package filter

import "gocuda/engine/family"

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

package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "filter.fir_filter",
	Doc: `Filters with a finite impulse response, and decimates.

	y[n] = Σ taps[k] · x[n · decimation − k]`,
	Differs:  longerTaps + " fir_filter_fsf rounds to nearest and saturates; stock wraps, and with an older VOLK truncates.",
	Variants: family.Suffixes("ccc ccf fcc fff fsf scc"),
	Inherits: family.Decimator,
	Params:   []family.Param{settableDecimation, taps},
	Companions: append(designedFIRs(), family.Companion{
		ID: "fir_filter_xxx", Label: "Decimating FIR Filter", Category: family.Filters,
		Fields: []family.Field{decimField, delayField}, After: delayCall,
	}),
	Build: func(b *family.Builder) { b.Through(fir(b), 1) },
})

var _ = family.Register(family.Family{
	Stock: "filter.interp_fir_filter",
	Doc: `Interpolates, with a finite impulse response.

	y[n] = Σ taps[n − m · interpolation] · x[m]

The taps are padded with zeros to a multiple of the interpolation.`,
	Differs:  resamplerDiffers,
	Variants: family.Suffixes("ccc ccf fcc fff fsf scc"),
	Inherits: family.Interpolator,
	Params:   []family.Param{interpolation, taps},
	Companions: []family.Companion{{
		ID: "interp_fir_filter_xxx", Label: "Interpolating FIR Filter", Category: family.Filters,
		Fields: []family.Field{interpField, delayField}, After: delayCall,
	}},
	Build: func(b *family.Builder) {
		b.History = padTaps(b)
		b.Rate = family.Ratio(1, b.Int("interpolation"))
		b.Through(withTaps(b, shape.FIR{Interpolation: b.Int("interpolation"), Decimation: 1}), 1)
	},
})

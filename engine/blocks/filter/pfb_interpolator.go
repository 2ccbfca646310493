package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var interp = family.Param{Name: "interp", Type: kernel.I64, Range: interpolation.Range, Doc: interpolation.Doc}

var _ = family.Register(family.Family{
	Stock: "filter.pfb_interpolator",
	Doc: `Interpolates, as interp_fir_filter does.

	y[n] = Σ taps[n − m · interp] · x[m]`,
	Differs:  longerTaps,
	Variants: family.Suffixes("ccf"),
	Inherits: family.Interpolator,
	Params:   []family.Param{interp, prototype},
	Base:     "banks.Interpolator", Methods: bankMethods,
	Build: func(b *family.Builder) {
		f := withTaps(b, shape.FIR{Interpolation: b.Int("interp"), Decimation: 1})
		b.Rate = family.Ratio(1, f.Interpolation)
		b.History = f.Depth()
		b.Through(f, 1)
	},
})

var _ = family.Register(family.Family{
	Stock:    "filter.pfb.interpolator",
	Doc:      "Is a pfb_interpolator_ccf that can design its filter.",
	Variants: family.Suffixes("ccf"),
	Params:   []family.Param{interp, optionalTaps, atten},
	Methods:  wrapperMethods,
	Companions: []family.Companion{{
		ID: "pfb_interpolator_ccf", Label: "Polyphase Interpolator", Category: family.Channelizers,
		Fields: []family.Field{{For: "interp", Label: "Interpolation"}, optionalTapsField, attenField, delayField},
		After:  delayCall, Imports: pfbImports,
	}},
})

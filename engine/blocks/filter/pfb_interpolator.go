package filter

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var interp = block.Param{Name: "interp", Type: kernel.I64, Range: interpolation.Range, Doc: interpolation.Doc}

var _ = block.Register(block.Family{
	Stock: "filter.pfb_interpolator",
	Doc: `Interpolates, as interp_fir_filter does.

	y[n] = Σ taps[n − m · interp] · x[m]`,
	Differs:  longerTaps,
	Variants: block.Suffixes("ccf"),
	Inherits: block.Interpolator,
	Params:   []block.Param{interp, prototype},
	Base:     "banks.Interpolator", Methods: bankMethods,
	Build: func(b *block.Builder) {
		f := withTaps(b, shape.FIR{Interpolation: b.Int("interp"), Decimation: 1})
		b.Pace(block.Ratio(1, f.Interpolation))
		b.History(f.Depth())
		b.Through(f, 1)
	},
})

var _ = block.Register(block.Family{
	Stock:    "filter.pfb.interpolator",
	Doc:      "Is a pfb_interpolator_ccf that can design its filter.",
	Variants: block.Suffixes("ccf"),
	Params:   []block.Param{interp, optionalTaps, atten},
	Methods:  wrapperMethods,
	Companions: []block.Companion{{
		ID: "pfb_interpolator_ccf", Label: "Polyphase Interpolator", Category: block.Channelizers,
		Fields: []block.Field{{For: "interp", Label: "Interpolation"}, optionalTapsField, attenField, delayField},
		After:  delayCall, Imports: pfbImports,
	}},
})

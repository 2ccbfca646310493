package filter

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const singleOnCUDA = "With CUDA, an output may be off by a few roundings of a float32 as large as the inputs that it comes from."

var iirLength = &family.Range{Min: 0, Max: 65}

var _ = family.Register(family.Family{
	Stock: "filter.iir_filter",
	Doc: `Filters with feedback. On a GPU it runs as a parallel scan.

	y[n] = Σ fftaps[k] · x[n − k] ± Σ fbtaps[k] · y[n − k]

The second sum starts at k = 1, so fbtaps[0] is ignored. It is added if oldstyle is true, and subtracted, as SciPy
does, if it is false. New taps clear the filter's state.`,
	Differs:  "Each list holds at most 65 taps, all finite. " + singleOnCUDA,
	Variants: family.Suffixes("ccc ccd ccf ccz ffd"),
	Params: []family.Param{
		{Name: "fftaps", Type: family.Tap, Length: iirLength, Range: family.Finite, Set: "set_taps", Doc: "Feed-forward taps."},
		{Name: "fbtaps", Type: family.Tap, Length: iirLength, Range: family.Finite, Set: "set_taps", Doc: "Feedback taps."},
		{Name: "oldstyle", Type: family.Bool, Default: true, Doc: "Whether the feedback is added."},
	},
	Companions: []family.Companion{{
		ID: "iir_filter_xxx", Label: "IIR Filter", Category: family.Filters,
		Fields: []family.Field{
			{For: "type", Default: "ffd"},
			{For: "fftaps", Label: "Feed-forward Taps"},
			{For: "fbtaps", Label: "Feedback Taps"},
			{For: "oldstyle", Label: "Old Style", Hide: "part"},
		},
	}},
	Build: func(b *family.Builder) {
		forwardTaps, backTaps := b.Value("fftaps").Len(), b.Value("fbtaps").Len()
		order := max(forwardTaps, backTaps, 2) - 1
		forward, back := make([]complex128, order+1), make([]complex128, order+1)
		copy(forward, b.List("fftaps"))
		copy(back, b.List("fbtaps"))
		terms := []shape.Term{{To: shape.Y, From: 0, Tap: shape.Unscaled}, {To: shape.Y, From: shape.X, Tap: 0}}
		for k := 1; k < forwardTaps; k++ {
			terms = append(terms, shape.Term{To: k - 1, From: shape.X, Tap: k})
		}
		for k := 1; k < backTaps; k++ {
			if !b.Bool("oldstyle") {
				back[k] = -back[k]
			}
			terms = append(terms, shape.Term{To: k - 1, From: shape.Y, Tap: len(forward) + k})
		}
		for k := 1; k < order; k++ {
			terms = append(terms, shape.Term{To: k - 1, From: k, Tap: shape.Unscaled})
		}
		// The state is as precise as the taps.
		state := b.In
		if b.Tap.Part() == kernel.F64 {
			state = map[kernel.Type]kernel.Type{kernel.F32: kernel.F64, kernel.CF32: kernel.CF64}[b.In]
		}
		b.Through(shape.Scan{
			File: kernels.File("iir_filter"), State: state, Tap: b.Tap, Taps: slices.Concat(forward, back),
			Defines: kernel.Defines{"FORWARD_TAPS": forwardTaps, "BACK_TAPS": backTaps}, Order: order,
			Terms: terms, TermsOf: "iir_filter",
		}, 1)
		b.ResetState = b.Changed("fftaps") || b.Changed("fbtaps")
	},
})

var _ = family.Register(family.Family{
	Stock: "filter.single_pole_iir_filter",
	Doc: `Smooths a stream, or each element of a vector. On a GPU it runs as a parallel scan.

	y[n] = alpha · x[n] + (1 − alpha) · y[n − 1]`,
	Differs:  "Its state is a double. That of stock's single_pole_iir_filter_ff is a float, which stalls at a small alpha. " + singleOnCUDA,
	Variants: family.Suffixes("cc ff"),
	Params: []family.Param{
		{Name: "alpha", Type: kernel.F64, Range: &family.Range{Min: 0, Max: 1}, Set: "set_taps", Doc: "The weight of each new item."},
		family.Vlen,
	},
	Example: family.Values{"alpha": family.Number(0.5), "vlen": family.Number(19)},
	Companions: []family.Companion{{
		ID: "single_pole_iir_filter_xx", Label: "Single Pole IIR Filter", Category: family.Filters,
		Fields: []family.Field{{For: "alpha", Default: "1.0"}},
	}},
	Build: func(b *family.Builder) {
		b.Through(shape.OnePole(b.In, b.Float("alpha"), b.Int("vlen")), b.Int("vlen"))
	},
})

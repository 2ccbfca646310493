package filter

import (
	"gocuda/engine/blocks/general"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "filter.filter_delay",
	Doc: `Filters the imaginary part, and delays the real part to match. With one input, that serves for both.

	y[n] = x0[n − (len(taps) − 1) / 2] + j · Σ taps[k] · x1[n − k]

The delay is rounded down.`,
	Variants: family.Suffixes("fc"),
	Params:   []family.Param{{Name: "taps", Type: kernel.F32, Length: taps.Length, Doc: taps.Doc}},
	Companions: []family.Companion{{
		ID: "filter_delay_fc", Label: "Filter Delay", Category: family.Filters,
		Inputs: []family.Socket{{}, {Optional: true}}, Imports: []string{"from gnuradio.filter import firdes"},
	}},
	Build: func(b *family.Builder) {
		x, response := b.Inputs(b.In, 1, 1, 2), b.List("taps")
		b.History = int64(len(response))
		delayed := b.Apply(shape.Shift{By: -(b.History - 1) / 2}, b.In, x[0])
		filtered := b.Apply(shape.FIR{Decimation: 1, Taps: response, Tap: b.In, Horizon: shape.NoHorizon}, b.In, x[len(x)-1])
		b.Output(b.Apply(general.FloatToComplex, b.Out, delayed, filtered), 1)
	},
})

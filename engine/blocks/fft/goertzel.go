package fft

import (
	"math/cmplx"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "fft.goertzel",
	Doc: `Measures one frequency in each frame of len samples. It is a decimating filter whose taps are that tone.

	y[n] = Σ x[n · len + k] · exp(j · 2π · freq / rate · (len − k)) / len`,
	Differs:  "It stays in tune at any rate. Stock's recursion, in single precision, misses a tone that is near 0 or half the rate.",
	Variants: family.Suffixes("fc"),
	Inherits: family.Decimator,
	Params: []family.Param{
		{Name: "rate", Type: kernel.I32, Get: "rate", Set: "set_rate", Doc: "Samples in a second."},
		{Name: "len", Type: kernel.I32, Range: &family.Range{Min: 1, Max: family.MaxTaps}, Doc: "Samples in a frame."},
		{Name: "freq", Type: kernel.F32, Range: family.Finite, Get: "freq", Set: "set_freq", Doc: "The frequency, in Hz."},
	},
	Companions: []family.Companion{{
		ID: "goertzel_fc", Label: "Goertzel", Category: family.FourierAnalysis,
		Fields: []family.Field{
			{For: "rate", Default: "0"}, {For: "len", Label: "Length", Default: "0"}, {For: "freq", Label: "Frequency", Default: "0"},
		},
	}},
	Build: func(b *family.Builder) {
		if b.Int("rate") == 0 {
			b.Refuse("rate must not be zero, got 0")
			return
		}
		length, step := b.Int("len"), kernel.Turns(b.Float("freq")/b.Float("rate"))
		tone := make([]complex128, length)
		for k := range tone {
			tone[k] = cmplx.Rect(1/float64(length), (step * kernel.Angle(k+1)).Radians())
		}
		b.Decimate(length)
		b.Through(shape.FIR{Decimation: length, Advance: length - 1, Taps: tone, Tap: kernel.CF32}, 1)
	},
})

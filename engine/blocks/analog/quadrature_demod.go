package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.quadrature_demod",
	Doc: `Measures how far the phase turns between consecutive samples.

	y[n] = gain · arg(x[n] · conj(x[n−1]))

Where that product is zero or NaN, the output is 0.`,
	Variants: family.Suffixes("cf"),
	Params:   []family.Param{{Name: "gain", Type: kernel.F32, Get: "gain", Set: "set_gain", Doc: "Output units per radian."}},
	Companions: []family.Companion{{
		ID: "analog_quadrature_demod_cf", Label: "Quadrature Demod", Category: family.Modulators,
		Fields:  []family.Field{{For: "gain", Default: "samp_rate/(2*math.pi*fsk_deviation_hz)"}},
		Imports: []string{"import math"},
	}},
	Build: func(b *family.Builder) {
		b.History = 2
		demodulate := shape.Call(kernels.File("quadrature_demod"), b.Arg("gain"))
		b.Through(shape.Window{Func: demodulate, Step: 1, First: -1, Len: 2}, 1)
	},
})

package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.feedforward_agc",
	Doc: `Delays a stream, and scales each sample by the peak of those that follow it.

	y[n] = reference · x[n − nsamples + 1] / max(envelope(x[n − nsamples + 1]), …, envelope(x[n]), 10⁻⁴)

The envelope is the larger of a sample's two parts plus 0.4 of the smaller, in magnitude.`,
	Variants: family.Suffixes("cc"),
	Params: []family.Param{
		{Name: "nsamples", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1 << 24}, Doc: "Samples in the window."},
		{Name: "reference", Type: kernel.F32, Doc: "The envelope that a peak comes out with."},
	},
	Companions: []family.Companion{{
		ID: "analog_feedforward_agc_cc", Label: "Feed Forward AGC", Category: family.LevelControllers,
		Fields: []family.Field{
			{For: "nsamples", ID: "num_samples", Label: "Num Samples", Default: "1024"}, {For: "reference", Default: "1.0"},
		},
	}},
	Build: func(b *family.Builder) {
		length, x := b.Int("nsamples"), b.Input(b.In, 1)
		b.History = length
		envelope := b.Apply(shape.Map{File: kernels.File("envelope")}, kernel.F32, x)
		window := shape.Sliding{Func: shape.Larger(), First: 1 - length, Len: length, Width: 1, Horizon: shape.NoHorizon}
		peak, oldest := b.Apply(window, kernel.F32, envelope), b.Apply(shape.Shift{By: 1 - length}, b.In, x)
		b.Output(b.Apply(shape.Map(shape.Call(kernels.File("feedforward_agc"), b.Arg("reference"))), b.Out, oldest, peak), 1)
	},
})

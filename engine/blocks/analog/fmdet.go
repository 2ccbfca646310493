package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.fmdet",
	Doc: `Measures frequency from the slope of the signal, without an arctangent.

	y[n] = scl · Im((−x[n] + 8·x[n−1] − 8·x[n−3] + x[n−4]) / x[n−2]) − bias
	bias = scl · (freq_high + freq_low) / (2 · (freq_high − freq_low))

A slow tone of ω radians a sample gives 12 · scl · ω − bias. As in stock, the samples before the first count as 0.1, and
a sample of zero gives NaN.`,
	Differs:  "Equal frequencies are refused, for which no output of stock's is finite.",
	Variants: family.Suffixes("cf"),
	Params: []family.Param{
		{Name: "samplerate", Type: kernel.F32, Doc: "Accepted as in stock, and not used."},
		{Name: "freq_low", Type: kernel.F32, Range: family.Finite, Get: "freq_low", Set: "set_freq_range", Doc: "The lowest frequency, for the bias."},
		{Name: "freq_high", Type: kernel.F32, Range: family.Finite, Get: "freq_high", Set: "set_freq_range", Doc: "The highest, in the same unit."},
		{Name: "scl", Type: kernel.F32, Range: family.Finite, Get: "scale", Set: "set_scale", Doc: "Scales the output."},
		{Name: "bias", Type: kernel.F32, Default: 0.0, Hidden: true, Get: "bias", Doc: "What is subtracted from each output."},
		{Name: "freq", Type: kernel.F32, Default: 0.0, Hidden: true, Get: "freq", Moves: true, Doc: "The latest output, before the bias."},
	},
	Example: family.Values{"freq_low": family.Number(-1)},
	Companions: []family.Companion{{
		ID: "analog_fmdet_cf", Label: "FM Detector", Category: family.Modulators,
		Fields: []family.Field{
			{For: "samplerate", Label: "Sample Rate"}, {For: "freq_low", Label: "Lowest Frequency"},
			{For: "freq_high", Label: "Highest Frequency"}, {For: "scl", Label: "Scale"},
		},
	}},
	Build: buildSlopeDetector,
})

func buildSlopeDetector(b *family.Builder) {
	low, high := b.Float("freq_low"), b.Float("freq_high")
	if low == high {
		b.Refuse("freq_low must differ from freq_high, got %g for both", low)
		return
	}
	bias := float64(float32(b.Float("scl") * (high + low) / (2 * (high - low))))
	b.Derive("bias", bias)

	const past = 4
	x := b.Apply(shape.PrependLastRun{Len: past}, b.In, b.Input(b.In, 1))
	detect := shape.Call(kernels.File("fmdet"), kernel.Index, kernel.Integer("first", -b.EarlierRuns), b.Arg("scl"))
	freq := b.Apply(shape.Window{Func: detect, Step: 1, Len: past + 1}, b.Out, x)
	b.Output(b.Apply(shape.Map(shape.Sum(kernel.Float("k", -bias))), b.Out, freq), 1)

	latest := b.Apply(shape.Last{Width: 1}, kernel.U8, freq)
	b.Keep(latest, 1)
	b.Gauge("freq", latest, func(state []byte) family.Value { return family.Scalar(append(kernel.F32.Decode(state), 0)[0]) })
}

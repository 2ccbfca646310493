package analog

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.vco",
	Doc: `Makes a tone whose frequency follows the input. vco_f gives the real part.

	y[n] = amplitude · exp(j · sensitivity / sampling_rate · (x[0] + … + x[n − 1]))

The phase is summed in 64-bit fixed point, so any chunking gives the same bits.`,
	Differs:  computedSine + " " + exactFrequency + " A sample that is not finite turns it by nothing.",
	Variants: []block.Variant{{Suffix: "_c", In: kernel.F32, Out: kernel.CF32}, {Suffix: "_f", In: kernel.F32, Out: kernel.F32}},
	Params: []block.Param{
		{Name: "sampling_rate", Type: kernel.F64, Range: block.Finite, Doc: "The sample rate."},
		{Name: "sensitivity", Type: kernel.F64, Range: block.Finite, Doc: "Radians a second for each unit of input."},
		{Name: "amplitude", Type: kernel.F32, Doc: "The amplitude."},
	},
	Companions: []block.Companion{vcoCompanion("vco_c", "VCO (complex)"), vcoCompanion("vco_f", "VCO")},
	Build: func(b *block.Builder) {
		if b.Float("sampling_rate") == 0 {
			b.Refuse("sampling_rate must not be zero, got 0")
		}
		step := angles(b, b.Input(b.In, 1), b.Float("sensitivity")/b.Float("sampling_rate"))
		next := b.Apply(shape.Running(shape.Sum()), kernel.U64, step)
		tone := shape.Map(shape.Call(kernels.File("vco"), b.Arg("amplitude")))
		tone.Defines = kernel.Defines{"PARTS": b.Out.Size / kernel.F32.Size}
		b.Output(b.Apply(tone, b.Out, next, step), 1)
	},
})

func vcoCompanion(twin, label string) block.Companion {
	return block.Companion{
		ID: "blocks_" + twin, Label: label, Category: block.WaveformGenerators,
		Types: []block.Choice{{Twin: twin}}, Twin: twin, Fields: []block.Field{block.SampleRate("sampling_rate")},
	}
}

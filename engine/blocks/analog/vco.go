package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.vco",
	Doc: `Makes a tone whose frequency follows the input. vco_f gives the real part.

	y[n] = amplitude · exp(j · sensitivity / sampling_rate · (x[0] + … + x[n − 1]))

The phase is summed in 64-bit fixed point, so any chunking gives the same bits.`,
	Differs:  computedSine + " " + exactFrequency + " A sample that is not finite turns it by nothing.",
	Variants: []family.Variant{{Suffix: "_c", In: kernel.F32, Out: kernel.CF32}, {Suffix: "_f", In: kernel.F32, Out: kernel.F32}},
	Params: []family.Param{
		{Name: "sampling_rate", Type: kernel.F64, Range: family.Finite, Doc: "The sample rate."},
		{Name: "sensitivity", Type: kernel.F64, Range: family.Finite, Doc: "Radians a second for each unit of input."},
		{Name: "amplitude", Type: kernel.F32, Doc: "The amplitude."},
	},
	Companions: []family.Companion{vcoCompanion("vco_c", "VCO (complex)"), vcoCompanion("vco_f", "VCO")},
	Build: func(b *family.Builder) {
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

func vcoCompanion(twin, label string) family.Companion {
	return family.Companion{
		ID: "blocks_" + twin, Label: label, Category: family.WaveformGenerators,
		Types: []family.Choice{{Twin: twin}}, Twin: twin, Fields: []family.Field{family.SampleRate("sampling_rate")},
	}
}

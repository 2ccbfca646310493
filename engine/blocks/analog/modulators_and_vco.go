package analog

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.frequency_modulator",
	Doc: `Turns a carrier by each sample. The phase is summed in 64-bit fixed point, so any chunking gives the same bits.

	y[n] = exp(j · sensitivity · (x[0] + … + x[n]))`,
	Differs: "Its phase does not drift, where stock's gathers a float32's rounding at every sample. " +
		"A sample that is not finite turns it by nothing; in stock that ends the modulation for good.",
	Variants: family.Suffixes("fc"),
	Params: []family.Param{{
		Name: "sensitivity", Type: kernel.F32, Range: family.Finite, Get: "sensitivity", Set: "set_sensitivity", SetArg: "sens",
		Doc: "Radians a sample for each unit of input: 2π · deviation / sample rate.",
	}},
	Companions: []family.Companion{{ID: "analog_frequency_modulator_fc", Label: "Frequency Mod", Category: family.Modulators}},
	Build: func(b *family.Builder) {
		phase := b.Apply(shape.Running(shape.Sum()), kernel.U64, angles(b, b.Input(b.In, 1), b.Float("sensitivity")))
		b.Output(b.Apply(shape.Map{File: kernels.File("frequency_modulator")}, b.Out, phase), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "analog.phase_modulator",
	Doc: `Makes each sample the phase of a carrier.

	y[n] = exp(j · sensitivity · x[n])`,
	Differs:  "A phase of many turns keeps its precision. Stock rounds it to a float32 first.",
	Variants: family.Suffixes("fc"),
	Params: []family.Param{
		{
			Name: "sensitivity", Type: kernel.F64, Range: family.Finite, Get: "sensitivity", Set: "set_sensitivity", SetArg: "s",
			Doc: "Radians for each unit of input.",
		},
		{
			Name: "phase", Type: kernel.F64, Default: 0.0, Hidden: true, Get: "phase", Set: "set_phase", SetArg: "p", Moves: true,
			Doc: "The phase of the last sample. Setting it changes no output.",
		},
	},
	Companions: []family.Companion{{ID: "analog_phase_modulator_fc", Label: "Phase Mod", Category: family.Modulators}},
	Build: func(b *family.Builder) {
		x := b.Input(b.In, 1)
		b.Output(b.Apply(shape.Map{File: kernels.File("phase_modulator")}, b.Out, x, angles(b, x, b.Float("sensitivity"))), 1)
		gaugePhase(b, x)
	},
})

// angles returns x[n] · radians, as an Angle.
func angles(b *family.Builder, x family.Stream, radians float64) family.Stream {
	turns := radians / (2 * math.Pi)
	high := float64(float32(turns))
	scale := shape.Call(kernels.File("angle_of"), kernel.Float("high", high), kernel.Float("low", turns-high))
	return b.Apply(shape.Map(scale), kernel.U64, x)
}

// gaugePhase makes the getter phase() return the last sample's phase, or the value that has been set since.
func gaugePhase(b *family.Builder, x family.Stream) {
	mark := shape.Call(kernels.File("marked_phase"), kernel.Float("sensitivity", b.Float("sensitivity")))
	latest, set := b.Apply(shape.Last{Width: 1}, kernel.U8, b.Apply(shape.Map(mark), kernel.CF32, x)), b.Float("phase")
	b.Keep(latest, 1)
	b.ResetState = b.Changed("phase")
	b.Gauge("phase", latest, func(state []byte) family.Value {
		if marked := kernel.CF32.Decode(state); len(marked) > 0 && imag(marked[0]) != 0 {
			return family.Number(real(marked[0]))
		}
		return family.Number(set)
	})
}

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

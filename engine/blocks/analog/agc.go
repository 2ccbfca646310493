package analog

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const agcDiffers = "Run across time, its gain stays within 3e-5 of the serial loop's."

var agcState = []kernel.Variable{{Name: "gain", Tolerance: 2e-5, Relative: true}}

func agcRate(name string, initial float64, doc string) family.Param {
	return family.Param{
		Name: name, Type: kernel.F32, Range: family.Finite, Default: initial, Get: name, Set: "set_" + name, SetArg: "rate", Doc: doc,
	}
}

// agcParams returns the given rates, followed by the parameters that every AGC has.
func agcParams(rates ...family.Param) []family.Param {
	return append(rates, family.Param{
		Name: "reference", Type: kernel.F32, Range: family.Finite, Default: 1.0, Get: "reference", Set: "set_reference",
		Doc: "The output's magnitude.",
	}, family.Param{
		Name: "gain", Type: kernel.F32, Range: family.Finite, Default: 1.0, Get: "gain", Set: "set_gain", Moves: true,
		Doc: "The gain to go on from.",
	}, maxGain)
}

var maxGain = family.Param{
	Name: "max_gain", Type: kernel.F32, Range: family.Finite, Default: 0.0, Earlier: &family.Earlier{Than: "3.10.7", Default: 65536.0},
	Get: "max_gain", Set: "set_max_gain", Doc: "The highest gain, or 0 for none. As in stock, the default before GNU Radio 3.10.7 is 65536.",
}

// highestGain passes max_gain, or infinity for none.
func highestGain(b *family.Builder) kernel.Arg {
	if most := b.Float("max_gain"); most > 0 {
		return kernel.Float("most", most)
	}
	return kernel.Float("most", math.Inf(1))
}

func agcCompanion(id, label string) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.LevelControllers, Fields: []family.Field{{For: "max_gain", Default: "65536"}},
	}}
}

var _ = family.Register(family.Family{
	Stock: "analog.agc",
	Doc: `Brings the magnitude to a reference. Below max_gain the gain is a linear recurrence, so however slow it is, it runs
across time.

	y[n] = gain · x[n];  gain += rate · (reference − |y[n]|)`,
	Differs: agcDiffers + " A sample louder than 1 / rate can make the gain negative, and stock's then runs away for good. " +
		"Past −max_gain this one starts again from 1e-4, as agc2 does.",
	Variants:   family.Suffixes("cc ff"),
	Params:     agcParams(agcRate("rate", 1e-4, "How fast the gain follows.")),
	Companions: agcCompanion("analog_agc_xx", "AGC"),
	Build: func(b *family.Builder) {
		applyAGC(b, kernel.Defines{"ATTACKS": 0, "LOWEST": "-most"}, kernel.Const(0), b.Arg("rate"))
	},
})

var _ = family.Register(family.Family{
	Stock: "analog.agc2",
	Doc: `Brings the magnitude to a reference, at one of two rates.

	y[n] = gain · x[n];  gain −= rate · (|y[n]| − reference)

The rate is attack_rate where |y[n]| − reference exceeds the gain, or for agc2_ff where its absolute value does.`,
	Differs:  agcDiffers,
	Variants: family.Suffixes("cc ff"),
	Params: agcParams(
		agcRate("attack_rate", 1e-1, "How fast the gain follows a large error."),
		agcRate("decay_rate", 1e-2, "How fast it follows a small one.")),
	Companions: agcCompanion("analog_agc2_xx", "AGC2"),
	Build: func(b *family.Builder) {
		attacks := map[kernel.Type]string{kernel.CF32: "(excess > gain)", kernel.F32: "(fabsf(excess) > gain)"}[b.In]
		applyAGC(b, kernel.Defines{"ATTACKS": attacks, "LOWEST": 0}, b.Arg("attack_rate"), b.Arg("decay_rate"))
	},
})

func applyAGC(b *family.Builder, rules kernel.Defines, attack, decay kernel.Arg) {
	step := shape.Call(kernels.File("agc"), b.Arg("reference"), highestGain(b), attack, decay)
	step.Defines = rules
	b.Output(b.Feedback(shape.Feedback{Func: step, State: agcState}, b.Out, b.Input(b.In, 1)), 1)
}

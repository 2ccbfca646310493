package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock:      "digital.linear_equalizer",
	Doc:        "Filters with taps that adapt to undo a channel, by LMS, NLMS or CMA, and gives an output for each symbol." + equalizerDoc,
	Differs:    equalizerDiffers,
	Variants:   family.Only(kernel.CF32, kernel.CF32),
	Inherits:   family.Decimator,
	Params:     append([]family.Param{tapCount("num_taps", 1, "The filter's length.")}, equalizerParams("with that of the oldest input first.")...),
	Base:       "equalizer.Equalizer",
	Companions: equalizerCompanion("digital_linear_equalizer", "Linear Equalizer", "${num_taps}", family.Field{For: "num_taps", Label: "Num. Taps"}),
	Build:      func(b *family.Builder) { equalizer{inputs: b.Int("num_taps"), length: "num_taps"}.build(b) },
})

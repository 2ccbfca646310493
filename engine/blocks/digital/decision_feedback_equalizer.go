package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "digital.decision_feedback_equalizer",
	Doc: `Filters its earlier decisions and its inputs with taps that adapt to undo a channel, by LMS, NLMS or CMA, and gives an
output for each symbol. While it trains, the known symbols are its decisions. While it is idle, and otherwise under CMA,
they are 0.` + equalizerDoc,
	Differs: equalizerDiffers + " Setting the taps does not shift the stream, as it does in stock. num_taps_feedback may be 0, " +
		"with which stock's behaviour is undefined.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Inherits: family.Decimator,
	Params: append([]family.Param{
		tapCount("num_taps_forward", 1, "The taps for inputs."), tapCount("num_taps_feedback", 0, "The taps for decisions."),
	}, equalizerParams("first those of the decisions and then those of the inputs, each from the oldest on.")...),
	Base: "equalizer.Equalizer",
	Companions: equalizerCompanion("digital_decision_feedback_equalizer", "Decision Feedback Equalizer", "${num_taps_fwd+num_taps_rev}",
		family.Field{For: "num_taps_forward", ID: "num_taps_fwd", Label: "Num. Taps (Forward)", Default: "5"},
		family.Field{For: "num_taps_feedback", ID: "num_taps_rev", Label: "Num. Taps (Feedback)", Default: "3"}),
	Build: func(b *family.Builder) {
		equalizer{
			inputs: b.Int("num_taps_forward"), decisions: b.Int("num_taps_feedback"), newest: b.Int("sps") - 1,
			length: "num_taps_forward + num_taps_feedback",
		}.build(b)
	},
})

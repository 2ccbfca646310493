package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	maxEqualizerTaps = 1 << 10
	// As in linear_equalizer.cu.
	deciding, constantModulus = 2, 2
)

var _ = family.Register(family.Family{
	Stock: "digital.linear_equalizer",
	Doc: `Filters with taps that adapt to undo a channel, by LMS, NLMS or CMA, and gives an output for each symbol.

	taps[k] += step_size · error · conj(x[k])

The error is from a training sequence, from a decision, or from a constant modulus. Further outputs give the taps, and
the state: 0 when idle, 1 when training and 2 when deciding.` + followsConstellation,
	Differs: "New taps hold from the next output, where stock's wait for its next step of adaptation. NaN, and for NLMS " +
		"silence, leave the taps as they are. It has no equalize method, whose pointers Python cannot supply.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Inherits: family.Decimator,
	Params: slices.Concat([]family.Param{
		{Name: "num_taps", Type: kernel.I32, Range: &family.Range{Min: 1, Max: maxEqualizerTaps}, Doc: "The filter's length."},
		{
			Name: "sps", Type: kernel.I32, Range: &family.Range{Min: 1, Max: longestSymbol}, Set: family.Decimator.Setter,
			SetArg: "decimation", Doc: "Inputs for each symbol. It can be set until the first output of a run.",
		},
		{Name: "alg", Type: family.Object, Doc: "One of stock's adaptive_algorithm objects."},
		{Name: "adapt_after_training", Type: family.Bool, Default: true, Doc: "Goes on adapting once the sequence has ended."},
		{
			Name: "training_sequence", Type: kernel.CF32, Range: family.Finite, Length: &family.Range{Max: family.MaxTaps},
			Default: []float64{}, Doc: "The symbols that are known to follow the tag.",
		},
		{Name: "training_start_tag", Type: family.Text, Default: "", Doc: "The key of the tags at which training starts."},
		{
			Name: "taps", Type: kernel.CF32, Range: family.Finite, Length: &family.Range{Max: family.MaxTaps}, Default: []float64{},
			Hidden: true, Get: "taps", Set: "set_taps", Moves: true, Doc: "The taps, with that of the oldest input first.",
		},
		{Name: "algorithm", Type: kernel.I32, Default: 0, Hidden: true},
		{Name: "step_size", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		{Name: "modulus", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		{Name: "tagged", Type: family.Bool, Default: false, Hidden: true},
	}, slicerParams),
	Base: "equalizer.Equalizer",
	Companions: []family.Companion{{
		ID: "digital_linear_equalizer", Label: "Linear Equalizer", Category: family.Equalizers,
		Fields: []family.Field{
			{For: "num_taps", Label: "Num. Taps"}, {For: "sps", Label: "Samples per Symbol"},
			{For: "alg", Label: "Adaptive Algorithm", Hide: "part"}, {For: "adapt_after_training", Hide: "part"},
			{For: "training_sequence", Default: "[ ]", Hide: "part"}, {For: "training_start_tag", Default: "corr_est", Hide: "part"},
		},
		Outputs: []family.Socket{{}, {Label: "taps", Vlen: "${num_taps}", Optional: true}, {Label: "state", Type: "short", Optional: true}},
	}},
	Build: buildLinearEqualizer,
})

func buildLinearEqualizer(b *family.Builder) {
	count, sps, training, key := b.Int("num_taps"), b.Int("sps"), b.List("training_sequence"), b.Text("training_start_tag")
	if b.Initial() {
		taps := make([]complex128, count)
		if b.Int("algorithm") == constantModulus {
			taps[count-1] = 1
		}
		b.Amend("taps", taps)
	} else if length := b.Value("taps").Len(); int64(length) != count {
		b.Refuse("the length of taps must be num_taps, %d, got %d", count, length)
	}
	if b.Start.Ticks > 0 && real(b.Previous("sps")[0]) != float64(sps) {
		b.Refuse("decimation must stay %v while the stream runs, got %d", real(b.Previous("sps")[0]), sps)
	}
	if key != "" && len(training) > 0 {
		b.OnTag(key, func(family.Value) family.Values { return family.Values{"tagged": family.Number(1)} })
	} else if b.Initial() {
		b.Assign("mode", deciding)
	}

	step := shape.Call(kernels.File("linear_equalizer"), shape.Past, kernel.Const(b.Int("algorithm")), b.Arg("step_size"),
		b.Arg("modulus"), pointsArg(b), kernel.Table("training", kernel.CF32, slices.Concat(training, []complex128{0})),
		kernel.Float("length", float64(len(training))), b.Arg("adapt_after_training"))
	step.Defines = kernel.Defines{"TAPS": count}
	width := int64(1)
	if b.Wiring.Outputs > 1 {
		width = 2 + count
	}
	b.History = count
	b.Decimate(sps)
	rows := b.Feedback(shape.Feedback{
		Func: step, Shared: []kernel.File{slicerFile}, Width: width, Lookback: count - 1, Stride: sps,
		State: append(variables("mode", "trained", "tagged"), kernel.Variable{Name: "taps", Len: int(2 * count)}),
		// Taps that the signal does not excite keep their initial values, so chunks from a guessed state would not converge.
		Serial: true,
	}, kernel.CF32, b.Input(b.In, 1))
	b.MixedOutputs(1, 3, func(port, _ int) family.Stream {
		switch port {
		case 0:
			return b.Column(rows, kernel.CF32, width, 0)
		case 1:
			return b.Apply(shape.Column{Width: width, At: 2, Len: count}, kernel.CF32, rows)
		}
		return b.Apply(shape.Map{File: kernels.File("equalizer_state")}, kernel.I16, b.Column(rows, kernel.F32, 2*width, 2))
	}, family.Item{Type: kernel.CF32, Width: 1}, family.Item{Type: kernel.CF32, Width: count}, family.Item{Type: kernel.I16, Width: 1})
}

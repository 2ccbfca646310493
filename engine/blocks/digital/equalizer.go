package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	maxEqualizerTaps = 1 << 10
	// A lane holds so many in its registers.
	maxChunkedTaps = 32
	// As in equalizer.cu.
	deciding, constantModulus = 2, 2
)

const (
	equalizerDoc = `

	taps[k] += step_size · error · conj(x[k])

The error is from a training sequence, from a decision, or from a constant modulus. Further outputs give the taps, and
the state: 0 when idle, 1 when training and 2 when deciding.` + followsConstellation
	equalizerDiffers = "New taps hold from the next output, where stock's wait for its next step of adaptation. NaN, and for " +
		"NLMS silence, leave the taps as they are. It has no equalize method, whose pointers Python cannot supply."
)

func tapCount(name string, least float64, doc string) family.Param {
	return family.Param{Name: name, Type: kernel.I32, Range: &family.Range{Min: least, Max: maxEqualizerTaps}, Doc: doc}
}

// equalizerParams returns the parameters that follow the counts of taps. order says which tap comes first.
func equalizerParams(order string) []family.Param {
	return slices.Concat([]family.Param{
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
			Hidden: true, Get: "taps", Set: "set_taps", Moves: true, Doc: "The taps, " + order,
		},
		{Name: "algorithm", Type: kernel.I32, Default: 0, Hidden: true},
		{Name: "step_size", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		{Name: "modulus", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		{Name: "tagged", Type: family.Bool, Default: false, Hidden: true},
	}, slicerParams)
}

// equalizerCompanion returns the block of an equalizer. counts are the fields for its taps, and length is their sum.
func equalizerCompanion(id, label, length string, counts ...family.Field) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.Equalizers,
		Fields: append(counts, []family.Field{
			{For: "sps", Label: "Samples per Symbol"},
			{For: "alg", Label: "Adaptive Algorithm", Hide: "part"}, {For: "adapt_after_training", Hide: "part"},
			{For: "training_sequence", Default: "[ ]", Hide: "part"}, {For: "training_start_tag", Default: "corr_est", Hide: "part"},
		}...),
		Outputs: []family.Socket{{}, {Label: "taps", Vlen: length, Optional: true}, {Label: "state", Type: "short", Optional: true}},
	}}
}

// equalizer describes an adaptive filter over some inputs and some earlier decisions.
type equalizer struct {
	inputs, decisions int64
	// newest is the last input that the filter reads, counted from the first of its symbol.
	newest int64
	// length names the count of all taps, for error messages.
	length string
}

func (e equalizer) build(b *family.Builder) {
	count, sps, training, key := e.inputs+e.decisions, b.Int("sps"), b.List("training_sequence"), b.Text("training_start_tag")
	if b.Initial() {
		taps := make([]complex128, count)
		if b.Int("algorithm") == constantModulus {
			taps[count-1] = 1
		}
		b.Amend("taps", taps)
	} else if length := b.Value("taps").Len(); int64(length) != count {
		b.Refuse("the length of taps must be %s, %d, got %d", e.length, count, length)
	}
	if b.Start.Ticks > 0 && real(b.Previous("sps")[0]) != float64(sps) {
		b.Refuse("decimation must stay %v while the stream runs, got %d", real(b.Previous("sps")[0]), sps)
	}
	if key != "" && len(training) > 0 {
		b.OnTag(key, func(family.Value) family.Values { return family.Values{"tagged": family.Number(1)} })
	} else if b.Initial() {
		b.Assign("mode", deciding)
	}

	step := shape.Call(kernels.File("equalizer"), shape.Past, kernel.Const(b.Int("algorithm")), b.Arg("step_size"),
		b.Arg("modulus"), pointsArg(b), kernel.Table("training", kernel.CF32, slices.Concat(training, []complex128{0})),
		kernel.Float("length", float64(len(training))), b.Arg("adapt_after_training"))
	step.Defines = kernel.Defines{"TAPS": count, "DECISIONS": e.decisions, "NEWEST": e.newest}
	width := int64(1)
	if b.Wiring.Outputs > 1 {
		width = 2 + count
	}
	state := append(variables("mode", "trained", "tagged"), kernel.Variable{Name: "taps", Len: int(2 * count), Tolerance: 1e-5, Relative: true})
	if e.decisions > 0 {
		state = append(state, kernel.Variable{Name: "decided", Len: int(2 * e.decisions)})
	}
	b.History = e.inputs
	b.Decimate(sps)
	rows := b.Feedback(shape.Feedback{
		Func: step, Shared: []kernel.File{slicerFile}, Width: width, Lookback: max(e.inputs-1-e.newest, 0), Ahead: e.newest, Stride: sps,
		State: state,
		// Only a linear filter at the symbol rate has all its taps excited, and so forgets them. CMA never forgets their phase.
		Serial: sps > 1 || e.decisions > 0 || b.Int("algorithm") == constantModulus || count > maxChunkedTaps,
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

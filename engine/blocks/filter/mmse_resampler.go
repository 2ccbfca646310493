package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "filter.mmse_resampler",
	Doc: `Resamples by any ratio, with GNU Radio's interpolator of 8 taps and 128 steps.

	y[n] ≈ x(3 + phase_shift + n · resamp_ratio)

The signal should lie within a quarter of the sample rate. A dictionary on the msg_in port sets "resamp_ratio" and "mu".
A second input gives the ratio at each item.`,
	Differs: everyOutput + " The ratio lies between 2^-16 and 2^20. One from the second input counts as at least 1/8, " +
		"and makes the block a serial loop.",
	Variants: family.Suffixes("cc ff"),
	Params: []family.Param{
		{
			Name: "phase_shift", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1}, Get: "mu", Set: "set_mu", SetArg: "mu",
			Moves: true, Doc: "How far the next output lies between two inputs.",
		},
		{
			Name: "resamp_ratio", Type: kernel.F32, Range: &family.Range{Min: 0x1p-16, Max: 0x1p20}, Get: "resamp_ratio",
			Set: "set_resamp_ratio", Doc: "Inputs for each output.",
		},
		MMSETable,
	},
	Base:     "mmse.Interpolating",
	Example:  family.Values{MMSETable.Name: BlankMMSETable, "phase_shift": family.Number(0)},
	Messages: family.Handlers{"msg_in": mmseCommand},
	Companions: []family.Companion{{
		ID: "mmse_resampler_xx", Label: "Fractional Resampler", Category: family.Resamplers,
		Fields: []family.Field{{For: "resamp_ratio", Label: "Resampling Ratio"}},
		Inputs: []family.Socket{{}, {Label: "rate", Type: "float", Optional: true}},
	}},
	Build: buildMMSEResampler,
})

func buildMMSEResampler(b *family.Builder) {
	x := b.MixedInputs(1, 2, family.Item{Type: b.In, Width: 1}, family.Item{Type: kernel.F32, Width: 1})
	if len(x) > 1 {
		buildVariableRatio(b, x)
		return
	}
	f := shape.Fractional{Phases: MMSESteps, Lead: MMSETaps - 1, Taps: make([]complex128, mmseSize), Tap: kernel.F32}
	for i, tap := range b.List(MMSETable.Name) {
		f.Taps[i%MMSETaps*(MMSESteps+1)+i/MMSETaps] = tap
	}
	f.Sweep = family.Carry(b, "sweep", func(last shape.Sweep) shape.Sweep {
		next := sweep(b, last, MMSESteps, b.Float("resamp_ratio")*MMSESteps)
		if b.Initial() || b.Changed("phase_shift") {
			input := next.Start.Whole / MMSESteps
			next.Start = shape.PlaceOf(b.Float("phase_shift") * MMSESteps)
			// A shift of 1 is the last phase of its input, and not the first of the next.
			if next.Start.Whole == MMSESteps {
				next.Start = shape.Place{Whole: MMSESteps - 1, Fraction: 1<<32 - 1}
			}
			next.Start.Whole += input * MMSESteps
		}
		return next
	})
	b.Report("phase_shift", float64(float32((float64(f.Start.Whole%MMSESteps)+float64(f.Start.Fraction)*0x1p-32)/MMSESteps)))
	resample(b, x[0], f, 1, b.Float("resamp_ratio"))
}

// buildVariableRatio builds the resampler whose second input gives the ratio.
func buildVariableRatio(b *family.Builder, x []family.Stream) {
	const slots = 8
	family.Carry(b, "has ratio input", func(before bool) bool {
		if !before || b.Changed("phase_shift") {
			b.Assign("phase_shift", b.Float("phase_shift"))
			b.Assign("rest", 0)
		}
		return true
	})
	if b.Start.Ticks == 0 {
		b.Assign("wait", MMSETaps-1)
	}
	step := shape.Call(kernels.File("mmse_resampler"), shape.Past, kernel.Table("table", kernel.F32, b.List(MMSETable.Name)))
	step.Defines = kernel.Defines{"SLOTS": slots, "TAPS": MMSETaps, "STEPS": MMSESteps}
	rows := b.Feedback(shape.Feedback{
		Func: step, State: []kernel.Variable{{Name: "wait"}, {Name: "phase_shift"}, {Name: "rest"}, {Name: "resamp_ratio"}},
		Width: 2 * slots, Lookback: MMSETaps - 1, Serial: true,
	}, b.In, x...)
	b.Gated(1, 1, slots)
	b.DataDependent.TagDelay = MMSETaps - 1
	parts := b.In.Size / kernel.F32.Size
	b.Output(b.Gate(b.Column(rows, kernel.F32, 2*parts, parts), b.Column(rows, b.In, 2, 0)), 1)
}

func mmseCommand(m family.Message) ([]family.Change, error) {
	values := family.Values{}
	for key, param := range map[string]string{"resamp_ratio": "resamp_ratio", "mu": "phase_shift"} {
		if value, found := m.Entries[key]; found {
			values[param] = value
		}
	}
	return []family.Change{{Values: values}}, nil
}

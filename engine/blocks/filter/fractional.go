package filter

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/shape"
)

const everyOutput = "It gives every output that its input determines, where stock drops a tail. Tags stay beside their " +
	"samples, where stock's drift or are misplaced by a change of rate. " +
	"A tag whose output has already left goes on the next one; stock loses it."

// sweep continues a resampler from the position that its last recipe reached, with a new step. A restart keeps only the
// phase.
func sweep(b *family.Builder, last shape.Sweep, phases int64, step float64) shape.Sweep {
	end := last.Origin + b.SinceChange.Ticks
	next := shape.Sweep{Origin: b.Start.Ticks, Start: last.At(end), Step: shape.PlaceOf(step)}
	if end > b.Start.Ticks {
		next.Start.Whole %= phases
	}
	return next
}

// resample declares the output, rate and tags of a fractional resampler, whose ratio is outputs / inputs.
func resample(b *family.Builder, x family.Stream, f shape.Fractional, outputs, inputs float64) {
	in, out := family.Fraction(outputs / inputs)
	b.Rate = family.Varying(in, out, func(_ int, ticks int64) int64 { return f.Newest(ticks-1) + 1 })
	b.Effort = 10
	b.Output(b.Apply(f, b.Out, x), 1)

	from := family.Carry(b, "rate change", func(last rateChange) rateChange {
		switch {
		case b.Start.Ticks == 0:
			return rateChange{sweep: f.Sweep}
		case last.sweep.Step != f.Step:
			return rateChange{input: f.Start.Whole / f.Phases, output: b.Start.Ticks, sweep: f.Sweep}
		}
		return rateChange{last.input, last.output, last.jumped + f.Start.Beyond(last.sweep.At(b.Start.Ticks)), f.Sweep}
	})
	// A tag goes where the scheduler would put it, corrected by the whole outputs by which that has drifted from its sample.
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		past := float64(max(tag.Offset-from.input, 0))
		scaled, exact := past*outputs/inputs, (past*float64(f.Phases)-from.jumped)/f.Step.Beyond(shape.Place{})
		return []family.Tag{tag.To(0, from.output+int64(math.Round(scaled))-int64(scaled-exact))}
	})
}

// rateChange is the input and the output at a resampler's last change of rate. Tag offsets are counted from there.
type rateChange struct {
	input, output int64
	// jumped is the phases by which setters have moved the sweep since then.
	jumped float64
	sweep  shape.Sweep
}

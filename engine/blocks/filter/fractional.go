package filter

import (
	"math"

	"gocuda/engine/block"
	"gocuda/engine/shape"
)

const everyOutput = "It gives every output that its input determines, where stock drops a tail. Tags stay beside their " +
	"samples after a change of rate. A tag whose output has already left goes on the next one; stock loses it."

// sweep returns where a resampler's last recipe has come to, with a new step. A new run keeps the phase alone.
func sweep(b *block.Builder, last shape.Sweep, phases int64, step float64) shape.Sweep {
	end := last.Origin + b.Passed()
	next := shape.Sweep{Origin: b.At(), Start: last.At(end), Step: shape.PlaceOf(step)}
	if end > b.At() {
		next.Start.Whole %= phases
	}
	return next
}

// resample declares the output of a fractional resampler, which gives so many outputs for so many inputs.
func resample(b *block.Builder, x block.Stream, f shape.Fractional, outputs, inputs float64) {
	in, out := block.Fraction(outputs / inputs)
	b.Pace(block.Varying(in, out, func(_ int, ticks int64) int64 { return f.Newest(ticks-1) + 1 }))
	b.Output(b.Apply(f, b.Out, x), 1)

	// Tags move as the scheduler moves them, but are counted from the last change of rate.
	type anchor struct {
		input, output int64
		step          shape.Place
	}
	from := block.Remember(b, "anchor", func(last anchor) anchor {
		switch {
		case b.At() == 0:
			return anchor{step: f.Step}
		case last.step != f.Step:
			return anchor{f.Start.Whole / f.Phases, b.At(), f.Step}
		}
		return last
	})
	b.MoveTags(func(tag block.Incoming) []block.Tag {
		return []block.Tag{tag.To(0, from.output+int64(math.Round(float64(max(tag.Offset-from.input, 0))*outputs/inputs)))}
	})
}

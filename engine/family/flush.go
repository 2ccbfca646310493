package family

import "gocuda/engine/shape"

// InputEnd returns the total items of the input, once it has ended under a block that calls Flush. Until then it is Never.
func (b *Builder) InputEnd() int64 { return b.recipe.inputEnd }

// Flush lets a block that looks ahead produce its tail. When an input ends, Build runs once more, and the block goes on
// without input up to tick InputEnd() + ticks. Call it after setting Rate, which must not be Fixed.
func (b *Builder) Flush(ticks int64) {
	rate, end := &b.Rate, b.InputEnd()
	if b.recipe.Flushes = true; end < Never {
		required := rate.Required
		rate.Required, rate.End = func(port int, ticks int64) int64 { return min(required(port, ticks), end) }, end+ticks
	}
}

// Padded returns an input followed by zeros from InputEnd on, for a block that calls Flush. An item is width elements.
func (b *Builder) Padded(in Stream, width int64) Stream {
	return b.Apply(shape.ZeroAfter{End: min(b.InputEnd(), Never/width) * width}, in.Type, in)
}

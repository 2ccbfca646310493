package family

import "gocuda/engine/shape"

// InputEnd returns the items that the inputs have in all. It is Never until one has ended under a block that flushes.
func (b *Builder) InputEnd() int64 { return b.recipe.inputEnd }

// Flush lets a block that looks ahead give its tail. When an input ends, Build runs once more, and the block goes on
// without input until its ticks are so many more than InputEnd. It comes after the pace, which must be Varying.
func (b *Builder) Flush(ticks int64) {
	pace, end := &b.Rate, b.InputEnd()
	if b.recipe.Flushes = true; end < Never {
		needs := pace.Required
		pace.Required, pace.End = func(port int, ticks int64) int64 { return min(needs(port, ticks), end) }, end+ticks
	}
}

// Padded returns an input of a block that flushes, whose items are width elements, with zeros after its end.
func (b *Builder) Padded(in Stream, width int64) Stream {
	return b.Apply(shape.ZeroAfter{End: min(b.InputEnd(), Never/width) * width}, in.Type, in)
}

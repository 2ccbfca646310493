package family

// Gradual is a step that runs as the block's input comes, and not only once a tick is whole.
type Gradual struct {
	Stream
	// Ready returns how many of its elements so many items of each input give.
	Ready func(items int64) int64
}

// Gradually makes a step Gradual, so that its input need not wait on the device for the end of a long tick. The block's
// Rate must have been set, and no setter may change the step.
func (b *Builder) Gradually(result Stream, ready func(items int64) int64) {
	b.Rate.Gradual, b.recipe.Gradual = true, append(b.recipe.Gradual, Gradual{result, ready})
}

// Buffered returns the rate by which the buffers in front of a block are sized.
func (r Rate) Buffered() Rate {
	if r.Gradual {
		return Ratio(1, 1)
	}
	return r
}

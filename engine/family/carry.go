package family

import "gocuda/engine/kernel"

// Initial reports whether this is the constructor's recipe.
func (b *Builder) Initial() bool { return b.Context.Previous == nil }

// Produced returns the items that an output has produced before Start.
func (b *Builder) Produced(port int) int64 {
	if b.Start.Ticks == 0 {
		return 0
	}
	return b.Context.Previous.Rate.Produced(port, b.Start.Ticks)
}

// Carry keeps a value for the next recipe, and returns what the last one kept under that name.
func Carry[T any](b *Builder, name string, next func(last T) T) T {
	last, _ := b.recipe.carried[name].(T)
	value := next(last)
	b.recipe.carried[name] = value
	return value
}

// PerRun returns a variable that a run's recipes share, for what their callbacks keep. Each run starts it afresh.
func PerRun[T any](b *Builder, name string, initial T) *T {
	return Carry(b, name, func(last *T) *T {
		if b.Start.Ticks > 0 {
			return last
		}
		return &initial
	})
}

// Oscillator returns one that takes perItem steps for each output item. Its phase goes on from where the last
// recipe left it, across restarts too, or from what adjust, if given, makes of that.
func (b *Builder) Oscillator(step kernel.Angle, perItem int64, adjust func(kernel.Angle) kernel.Angle) kernel.Oscillator {
	return Carry(b, "oscillator", func(last kernel.Oscillator) kernel.Oscillator {
		phase := last.At(b.Context.At.Ticks * perItem)
		if adjust != nil {
			phase = adjust(phase)
		}
		return kernel.Oscillator{Phase: phase - step*kernel.Angle(b.Start.Ticks*perItem), Step: step}
	})
}

package family

import (
	"cmp"

	"gocuda/engine/kernel"
)

// Initial reports whether this is the constructor's recipe.
func (b *Builder) Initial() bool { return b.Context.Previous == nil }

// Produced returns the items that an output has produced before Start.
func (b *Builder) Produced(port int) int64 {
	if b.Start.Ticks == 0 {
		return 0
	}
	return b.Context.Previous.Rate.Produced(port, b.Start.Ticks)
}

// Carry hands a value from recipe to recipe, across restarts too. It calls next with what the previous recipe kept
// under the name, or else the zero value, and keeps and returns the result.
func Carry[T any](b *Builder, name string, next func(last T) T) T {
	last, _ := b.recipe.carried[name].(T)
	value := next(last)
	b.recipe.carried[name] = value
	return value
}

// PerRun returns a variable that all recipes of a run share, as state for their callbacks. Each run starts from initial.
func PerRun[T any](b *Builder, name string, initial T) *T {
	return Carry(b, name, func(last *T) *T {
		if b.Start.Ticks > 0 {
			return last
		}
		return &initial
	})
}

// PerBlock is PerRun for a variable that goes on from one run to the next, such as a packet's number.
func PerBlock[T any](b *Builder, name string, initial T) *T {
	return Carry(b, name, func(last *T) *T { return cmp.Or(last, &initial) })
}

// Oscillator returns the block's oscillator, which advances by step perItem times for each tick. Its phase is
// continuous across changes and restarts. If adjust is not nil, it maps the old phase to the new one.
func (b *Builder) Oscillator(step kernel.Angle, perItem int64, adjust func(kernel.Angle) kernel.Angle) kernel.Oscillator {
	return Carry(b, "oscillator", func(last kernel.Oscillator) kernel.Oscillator {
		phase := last.At(b.Context.At.Ticks * perItem)
		if adjust != nil {
			phase = adjust(phase)
		}
		return kernel.Oscillator{Phase: phase - step*kernel.Angle(b.Start.Ticks*perItem), Step: step}
	})
}

package family

import (
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// DataDependent describes a block whose count of outputs, or whose tags, depend on its samples. Each of its calls waits
// for the device, which sends back only counts and events. Builder.Gated and Builder.OnEvent fill it in.
type DataDependent struct {
	// Slots, if above 0, makes the block gated: a tick is one input item, and makes at most Slots output items.
	Slots int64
	// TagDelay is the ticks by which a gated block delays each incoming tag. It does not delay the effect of OnTag.
	TagDelay int64
	Events   []Event
}

// Event is a step whose rows, each of Width details, are read back to the host and passed to Handle.
type Event struct {
	Step   int
	Width  int64
	Handle func(tick int64, details []float64) []Tag
	// Every, if above 0, means that there is a row for each frame of so many ticks. Otherwise each row starts with its tick.
	Every int64
}

// Gated makes the block's count of outputs depend on its samples. Its nominal rate is out items for in, and one input
// item makes at most slots. The tag of an input item moves to the next output item.
func (b *Builder) Gated(in, out, slots int64) {
	b.DataDependent.Slots = slots
	b.Rate = Varying(in, out, OneForOne().Required)
	outputs := b.Wiring.Outputs
	b.MoveTags(func(tag Incoming) []Tag { return tag.ToAll(outputs, tag.Offset) })
}

// Gate returns an output of a gated block: the values whose flags are not zero. All outputs must use the same flags.
func (b *Builder) Gate(flags, values Stream) Stream {
	return b.Apply(shape.Select{Width: 1}, values.Type, flags, values)
}

// OnEvent calls handle, in order, for each tick whose flag is not zero, with that tick's row of width float32 details,
// which it must not keep.
// In a block of packets, all the ticks that have arrived at its Framer have been handled.
// The tags that it returns leave with that tick's output, so they must not lie on the items of earlier ticks.
func (b *Builder) OnEvent(flags, details Stream, width int64, handle func(tick int64, details []float64) []Tag) {
	details.Type = kernel.F32
	rows := b.Apply(shape.Select{Width: width, Stamped: true}, kernel.F32, flags, details)
	b.Keep(rows, 1)
	b.DataDependent.Events = append(b.DataDependent.Events, Event{Step: rows.Index, Width: width, Handle: handle})
}

// OnFrame is OnEvent for the first tick of every frame of size ticks, which is the block's Multiple. details has a row for
// each frame. handle may return the same slice each time.
func (b *Builder) OnFrame(details Stream, size, width int64, handle func(tick int64, details []float64) []Tag) {
	b.recipe.Kept = append(b.recipe.Kept, Kept{Port{details, width}, size})
	b.DataDependent.Events = append(b.DataDependent.Events, Event{Step: details.Index, Width: width, Handle: handle, Every: size})
}

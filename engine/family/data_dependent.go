package family

import (
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// DataDependent is what a block must learn from its samples before it can say what it gives. Each of its calls then waits for
// the device, and only counts and findings come back.
type DataDependent struct {
	// Slots, if above 0, makes the block gated. Its ticks are then its input items, and each has so many rows that may
	// become items of the outputs.
	Slots int64
	// TagDelay is how many ticks a gated block holds each incoming tag. A control tag still acts on time.
	TagDelay int64
	// HoldBack, if set, keeps a gated block's items until their tags are known. After the events of so many ticks since
	// the start, it returns how many items may have left, and any further tags.
	HoldBack func(ticks int64) (ready int64, tags []Tag)
	Events   []Event
}

// Event is a step whose rows come back to the host.
type Event struct {
	Step   int
	Width  int64
	Handle func(tick int64, details []float64) []Tag
}

// Gated makes the count of the block's items depend on its samples. It usually gives out items for in, and at most
// slots for one. The tag of an input item goes to the next item that is given.
func (b *Builder) Gated(in, out, slots int64) {
	b.DataDependent.Slots = slots
	b.Rate = Varying(in, out, func(_ int, ticks int64) int64 { return ticks })
	outputs := b.Wiring.Outputs
	b.MoveTags(func(tag Incoming) []Tag { return tag.ToAll(outputs, tag.Offset) })
}

// Gate returns an output of a gated block: the values whose flags are not zero. All outputs have the same flags.
func (b *Builder) Gate(flags, values Stream) Stream {
	return b.Apply(shape.Select{Width: 1}, values.Type, flags, values)
}

// OnEvent calls found, in order, for each tick whose flag is not zero, with that tick's row of width float32 details. Its
// tags go out with the call that gives the tick, so they must not lie on items of earlier ticks.
func (b *Builder) OnEvent(flags, details Stream, width int64, found func(tick int64, details []float64) []Tag) {
	details.Type = kernel.F32
	rows := b.Apply(shape.Select{Width: width, Stamped: true}, kernel.F32, flags, details)
	b.Keep(rows, 1)
	b.DataDependent.Events = append(b.DataDependent.Events, Event{rows.Index, width, found})
}

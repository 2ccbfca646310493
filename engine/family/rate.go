package family

import (
	"math"
	"sort"

	"gocuda/engine/kernel"
)

// Never is more items than any stream has.
const Never = int64(1) << 62

// Rate ties a block's item counts together. A block's progress is counted in ticks, which are its output items
// unless Gives says otherwise. A sink's are its input items.
//
// A block takes its input as soon as that comes, up to what its next tick needs. So a tick may need more than any
// buffer holds, and a block whose next tick Needs Never drops all that it gets.
type Rate struct {
	// Required returns how many items an input must have supplied for so many ticks in all. It never falls, and is asked
	// only about ticks from the recipe's own on.
	Required func(port int, ticks int64) int64
	// Consumed, if set, returns how many items an input gives up in so many ticks if it has them. No tick waits for more
	// than it Needs.
	Consumed func(port int, ticks int64) int64
	// AlignChange, if set, rounds ticks up to where a change of parameters may take effect. Those ticks need no more input.
	AlignChange func(ticks int64) int64
	// PerOutput returns an output's items after so many ticks, where the outputs do not advance as one.
	PerOutput func(port int, ticks int64) int64
	// Out over In is the relative rate, by which the scheduler moves tags and sizes buffers.
	Out, In int64
	// Multiple is the fewest ticks that come at once. It is the same in all of a block's recipes.
	Multiple int64
	// End is the tick at which the block finishes.
	End int64
	// Fixed promises that every recipe of a run has this pace, and that Needs holds for all its ticks. The engine may
	// then decide ticks ahead of the block's own calls, to share a launch with its siblings. Only set_decimation may
	// change In, and the next tick then reads from where it would have.
	Fixed bool
}

// Ratio is the fixed pace of a block that takes so many items from each input for so many that it gives.
func Ratio(in, out int64) Rate {
	pace := Varying(in, out, func(_ int, ticks int64) int64 { return kernel.CeilDiv(ticks, out) * in })
	pace.Multiple, pace.Fixed = out, true
	return pace
}

// Varying is any other pace, with its usual ratio. It goes a tick at a time, and has no end.
func Varying(in, out int64, needs func(port int, ticks int64) int64) Rate {
	return Rate{Required: needs, In: in, Out: out, Multiple: 1, End: Never}
}

// OneForOne is the pace of a block that takes an item for each tick, and may yet end or pause.
func OneForOne() Rate {
	return Varying(1, 1, func(_ int, ticks int64) int64 { return ticks })
}

// Groups sets the pace of a block that turns each group of in items into out, where setters change those numbers. A
// change waits for the end of the group that is being given. It returns the item at which this recipe's first group
// begins, whose output begins at At.
func (b *Builder) Groups(in, out int64) (origin int64) {
	at := b.Start.Ticks
	if at > 0 {
		origin = b.Context.Previous.Rate.Required(0, at)
	}
	groups := func(ticks int64) int64 { return kernel.CeilDiv(max(ticks-at, 0), out) }
	pace := Varying(in, out, func(_ int, ticks int64) int64 { return origin + groups(ticks)*in })
	pace.AlignChange = func(ticks int64) int64 { return at + groups(ticks)*out }
	b.Rate = pace
	return origin
}

// Fraction returns a positive rate of outputs for each input as whole numbers, for Varying.
func Fraction(rate float64) (in, out int64) {
	_, exponent := math.Frexp(rate)
	in = 1 << min(max(31-exponent, 0), 61)
	return in, max(int64(math.Round(rate*float64(in))), 1)
}

// Produced returns an output's items after so many ticks.
func (p Rate) Produced(port int, ticks int64) int64 {
	if p.PerOutput == nil {
		return ticks
	}
	return p.PerOutput(port, ticks)
}

// Limits bound a block's progress. All are cumulative: counted from the start of the run.
type Limits struct {
	// Inputs are the items that each input has supplied, and Outputs those that each has room for.
	Inputs, Outputs []int64
	// Ticks is the most, and they grow by a Multiple at a time.
	Ticks, Multiple int64
}

// MaxTicks returns the furthest tick that some limits allow, going up from one.
func (p Rate) MaxTicks(from int64, l Limits) int64 {
	steps := int(max(min(l.Ticks, p.End)-from, 0) / l.Multiple)
	bound := func(count func(int, int64) int64, port int, most int64) {
		beyond := func(step int) bool { return count(port, from+int64(step+1)*l.Multiple) > most }
		if steps > 0 && beyond(steps-1) {
			steps = sort.Search(steps, beyond)
		}
	}
	for port, room := range l.Outputs {
		bound(p.Produced, port, room)
	}
	for port, supplied := range l.Inputs {
		bound(p.Required, port, supplied)
	}
	return from + int64(steps)*l.Multiple
}

// Granule returns the input that usually goes into the fewest ticks.
func (p Rate) Granule() int64 { return kernel.CeilDiv(p.Multiple*p.In, p.Out) }

// Decimate makes the block take so many items for each that it gives.
func (b *Builder) Decimate(by int64) { b.Rate = Ratio(by, 1) }

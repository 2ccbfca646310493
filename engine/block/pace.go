package block

import (
	"math"

	"gocuda/engine/kernel"
)

// Never is more items than any stream has.
const Never = int64(1) << 62

// Pace ties a block's item counts together. A block's progress is counted in ticks, which are its output items
// unless Gives says otherwise. A sink's are its input items.
//
// A block takes its input as soon as that comes, up to what its next tick needs. So a tick may need more than any
// buffer holds, and a block whose next tick Needs Never drops all that it gets.
type Pace struct {
	// Needs returns how many items an input must have supplied for so many ticks in all. It never falls, and is asked
	// only about ticks from the recipe's own on.
	Needs func(port int, ticks int64) int64
	// Takes, if set, returns how many items an input gives up in so many ticks if it has them. No tick waits for more
	// than it Needs.
	Takes func(port int, ticks int64) int64
	// Whole, if set, rounds ticks up to where a change of parameters may take effect. Those ticks need no more input.
	Whole func(ticks int64) int64
	// Gives returns an output's items after so many ticks, where the outputs do not advance as one.
	Gives func(port int, ticks int64) int64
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
func Ratio(in, out int64) Pace {
	pace := Varying(in, out, func(_ int, ticks int64) int64 { return kernel.CeilDiv(ticks, out) * in })
	pace.Multiple, pace.Fixed = out, true
	return pace
}

// Varying is any other pace, with its usual ratio. It goes a tick at a time, and has no end.
func Varying(in, out int64, needs func(port int, ticks int64) int64) Pace {
	return Pace{Needs: needs, In: in, Out: out, Multiple: 1, End: Never}
}

// OneForOne is the pace of a block that takes an item for each tick, and may yet end or pause.
func OneForOne() Pace {
	return Varying(1, 1, func(_ int, ticks int64) int64 { return ticks })
}

// Groups sets the pace of a block that turns each group of in items into out, where setters change those numbers. A
// change waits for the end of the group that is being given. It returns the item at which this recipe's first group
// begins, whose output begins at At.
func (b *Builder) Groups(in, out int64) (origin int64) {
	at := b.At()
	if at > 0 {
		origin = b.occasion.Previous.Pace.Needs(0, at)
	}
	groups := func(ticks int64) int64 { return kernel.CeilDiv(max(ticks-at, 0), out) }
	pace := Varying(in, out, func(_ int, ticks int64) int64 { return origin + groups(ticks)*in })
	pace.Whole = func(ticks int64) int64 { return at + groups(ticks)*out }
	b.Pace(pace)
	return origin
}

// Fraction returns a positive rate of outputs for each input as whole numbers, for Varying.
func Fraction(rate float64) (in, out int64) {
	_, exponent := math.Frexp(rate)
	in = 1 << min(max(31-exponent, 0), 61)
	return in, max(int64(math.Round(rate*float64(in))), 1)
}

// Items returns an output's items after so many ticks.
func (p Pace) Items(port int, ticks int64) int64 {
	if p.Gives == nil {
		return ticks
	}
	return p.Gives(port, ticks)
}

// Granule returns the input that usually goes into the fewest ticks.
func (p Pace) Granule() int64 { return kernel.CeilDiv(p.Multiple*p.In, p.Out) }

// Pace sets the block's rate, which is otherwise one for one.
func (b *Builder) Pace(pace Pace) { b.recipe.Pace = pace }

// Decimate makes the block take so many items for each that it gives.
func (b *Builder) Decimate(by int64) { b.Pace(Ratio(by, 1)) }

package family

import (
	"maps"

	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// BuildContext says why and where in the stream a recipe is built.
type BuildContext struct {
	// Previous is the recipe that has held so far; nil in the constructor.
	Previous *Recipe
	Changes  Values
	Wiring   Wiring
	// At is how far the block has come under the previous recipes of this run.
	At Position
	// Restart means that the run has ended at At, and that the new recipe starts a stream from 0.
	Restart bool
	// ByMessage means that a message asked for the changes.
	ByMessage bool
	// InputEnd, if set, is the length of an input that has ended.
	InputEnd *int64
}

// Builder is what a family's Build works with. It reads parameters, declares ports and steps, and sets the Behaviour.
type Builder struct {
	Variant
	*Behaviour
	Context BuildContext

	// Start is where in this run the recipe takes over.
	Start Position
	// SinceChange is how far the block came under the previous recipe. With Carry, it takes a count across changes,
	// and across restarts, where Start goes back to 0.
	SinceChange Position
	// EarlierRuns is the ticks of all runs before this one.
	EarlierRuns int64

	twin     Twin
	recipe   *Recipe
	assigned map[string][]float64
	err      error
}

// Recipe runs the twin's Build on checked values.
func (t Twin) Recipe(c BuildContext) (*Recipe, error) {
	r := &Recipe{Values: Values{}, inputEnd: Never, carried: map[string]any{}}
	r.Behaviour = Behaviour{Wiring: c.Wiring, Rate: Ratio(1, 1), History: 1}
	if !c.Restart {
		r.start = c.At
	}
	b := &Builder{Variant: t.Variant, Behaviour: &r.Behaviour, Context: c, Start: r.start, SinceChange: c.At, twin: t, recipe: r}
	if last := c.Previous; last != nil {
		maps.Copy(r.Values, last.Values)
		maps.Copy(r.carried, last.carried)
		r.earlierRuns = last.earlierRuns + c.At.Ticks - r.start.Ticks
		b.SinceChange, b.EarlierRuns = c.At.since(last.start), r.earlierRuns
	}
	if c.InputEnd != nil {
		r.inputEnd = *c.InputEnd
	} else if c.Previous != nil && !c.Restart {
		r.inputEnd = c.Previous.inputEnd
	}
	maps.Copy(r.Values, c.Changes)
	t.Build(b)
	for _, side := range []Side{r.Inputs, r.Outputs} {
		for _, bytes := range side.Sizes {
			if bytes > MaxItemBytes {
				b.Refuse("an item must be at most %d bytes, got %d", MaxItemBytes, bytes)
			}
		}
	}
	return r, b.err
}

// Refuse rejects the values. Build may go on, or return.
func (b *Builder) Refuse(format string, args ...any) {
	if b.err == nil {
		b.err = badf(format, args...)
	}
}

// Fail rejects the values for a reason that does not lie in them, such as a missing file, and reports whether there was one.
func (b *Builder) Fail(err error) bool {
	if b.err == nil {
		b.err = err
	}
	return err != nil
}

// Apply adds a step, and returns its result.
func (b *Builder) Apply(shape kernel.Shape, out kernel.Type, in ...Stream) Stream {
	b.recipe.Steps = append(b.recipe.Steps, Step{shape, in, out})
	return Stream{Index: len(b.recipe.Steps) - 1, Type: out}
}

// Column returns one element of each row of a stream, whose rows are read as so many elements of a type.
func (b *Builder) Column(rows Stream, t kernel.Type, width, column int64) Stream {
	if rows.Type = t; width == 1 {
		return rows
	}
	return b.Apply(shape.Column{Width: width, At: column}, t, rows)
}

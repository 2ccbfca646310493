package block

import (
	"maps"

	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// Occasion says why and where a recipe is built.
type Occasion struct {
	// Previous is the recipe that has held so far; nil in the constructor.
	Previous *Recipe
	Changes  Values
	Wiring   Wiring
	// At is where the new recipe takes over.
	At Position
	// Restart means that the previous recipe ran up to At, and that the new one starts a stream from 0.
	Restart bool
	// ByMessage means that a message asked for the changes.
	ByMessage bool
	// InputEnd, if set, is the items of an input that has ended.
	InputEnd *int64
}

// Builder is what a family's Build works with: it reads values, and declares ports, steps, pace and tags.
type Builder struct {
	Variant
	occasion Occasion
	twin     Twin
	recipe   *Recipe
	assigned map[string][]float64
	err      error
}

// Recipe runs the twin's Build on checked values.
func (t Twin) Recipe(o Occasion) (*Recipe, error) {
	r := &Recipe{Values: Values{}, Wiring: o.Wiring, Pace: Ratio(1, 1), History: 1, inputEnd: Never, memo: map[string]any{}}
	if !o.Restart {
		r.start = o.At
	}
	if o.Previous != nil {
		maps.Copy(r.Values, o.Previous.Values)
		maps.Copy(r.memo, o.Previous.memo)
		r.earlier = o.Previous.earlier + o.At.Ticks - r.start.Ticks
	}
	if o.InputEnd != nil {
		r.inputEnd = *o.InputEnd
	} else if o.Previous != nil && !o.Restart {
		r.inputEnd = o.Previous.inputEnd
	}
	maps.Copy(r.Values, o.Changes)
	b := &Builder{Variant: t.Variant, occasion: o, twin: t, recipe: r}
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

// History sets what history() returns.
func (b *Builder) History(items int64) { b.recipe.History = items }

// KeepNoHistory has the steps find zeros before index 0, even where a run continues the last one's streams.
func (b *Builder) KeepNoHistory() { b.recipe.NoHistory = true }

// Packets makes room on the outputs for so many items, which a reader may want all at once.
func (b *Builder) Packets(items int64) { b.recipe.Packet = items }

// Forget clears the steps' state.
func (b *Builder) Forget() { b.recipe.Forget = true }

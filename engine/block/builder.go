package block

import (
	"maps"

	"gocuda/engine/kernel"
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

// List returns a parameter's elements.
func (b *Builder) List(name string) []complex128 { return b.recipe.Values[name].Numbers }

// Float returns a real parameter.
func (b *Builder) Float(name string) float64 { return real(b.List(name)[0]) }

// Int returns a whole parameter.
func (b *Builder) Int(name string) int64 { return int64(b.Float(name)) }

// Bool returns a flag.
func (b *Builder) Bool(name string) bool { return b.Float(name) != 0 }

// Text returns a parameter that is a string.
func (b *Builder) Text(name string) string { return b.Texts(name)[0] }

// Texts returns a parameter's strings.
func (b *Builder) Texts(name string) []string { return b.recipe.Values[name].Texts }

// Arg passes a parameter to a kernel function in its declared type. A list is passed an element at a time.
func (b *Builder) Arg(name string) kernel.Arg {
	p, _ := b.twin.Param(name)
	t := b.TypeOf(p)
	if t == Bool {
		t = kernel.U8
	}
	return kernel.Cycle(name, t, b.List(name))
}

// Amend replaces a list, for its getter and for later recipes.
func (b *Builder) Amend(name string, list []complex128) {
	b.recipe.Values[name] = Value{Numbers: list, List: true}
}

// Set reports whether a setter, a message or a tag has just given a parameter.
func (b *Builder) Set(name string) bool {
	_, given := b.occasion.Changes[name]
	return given && b.occasion.Previous != nil
}

// ByMessage reports whether a message asked for this change.
func (b *Builder) ByMessage() bool { return b.occasion.ByMessage }

// Before returns the elements that a parameter had until now, or nil in the constructor.
func (b *Builder) Before(name string) []complex128 {
	if b.occasion.Previous == nil {
		return nil
	}
	return b.occasion.Previous.Values[name].Numbers
}

// At returns the tick from which this recipe holds.
func (b *Builder) At() int64 { return b.recipe.start.Ticks }

// Consumed returns the items that the block has taken from an input by then. They may be more than its ticks needed.
func (b *Builder) Consumed(port int) int64 { return b.recipe.start.consumed(port) }

// Given returns the items that an output has given by then.
func (b *Builder) Given(port int) int64 {
	if b.At() == 0 {
		return 0
	}
	return b.occasion.Previous.Pace.Items(port, b.At())
}

// Passed returns the ticks for which the last recipe held. With Remember, it carries a count across changes, and
// across restarts, where At and Consumed go back to 0.
func (b *Builder) Passed() int64 { return b.occasion.At.Ticks - b.lastStart().Ticks }

// Taken returns the items that the last recipe took from an input.
func (b *Builder) Taken(port int) int64 {
	return b.occasion.At.consumed(port) - b.lastStart().consumed(port)
}

func (b *Builder) lastStart() Position {
	if b.occasion.Previous == nil {
		return Position{}
	}
	return b.occasion.Previous.start
}

// Remember keeps a value for the next recipe, and returns what the last one kept under that name.
func Remember[T any](b *Builder, name string, next func(last T) T) T {
	last, _ := b.recipe.memo[name].(T)
	value := next(last)
	b.recipe.memo[name] = value
	return value
}

// PerRun returns a variable that a run's recipes share, for what their callbacks keep. Each run starts it afresh.
func PerRun[T any](b *Builder, name string, initial T) *T {
	return Remember(b, name, func(last *T) *T {
		if b.At() > 0 {
			return last
		}
		return &initial
	})
}

// Oscillator returns one that takes perItem steps for each output item. Its phase goes on from where the last
// recipe left it, across restarts too, or from what adjust, if given, makes of that.
func (b *Builder) Oscillator(step kernel.Angle, perItem int64, adjust func(kernel.Angle) kernel.Angle) kernel.Oscillator {
	return Remember(b, "oscillator", func(last kernel.Oscillator) kernel.Oscillator {
		phase := last.At(b.occasion.At.Ticks * perItem)
		if adjust != nil {
			phase = adjust(phase)
		}
		return kernel.Oscillator{Phase: phase - step*kernel.Angle(b.At()*perItem), Step: step}
	})
}

// Apply adds a step, and returns its result.
func (b *Builder) Apply(shape kernel.Shape, out kernel.Type, in ...Stream) Stream {
	b.recipe.Steps = append(b.recipe.Steps, Step{shape, in, out})
	return Stream{Index: len(b.recipe.Steps) - 1, Type: out}
}

// Pace sets the block's rate, which is otherwise one for one.
func (b *Builder) Pace(pace Pace) { b.recipe.Pace = pace }

// Decimate makes the block take so many items for each that it gives.
func (b *Builder) Decimate(by int64) { b.Pace(Ratio(by, 1)) }

// History sets what history() returns.
func (b *Builder) History(items int64) { b.recipe.History = items }

// Packets makes room on the outputs for so many items, which a reader may want all at once.
func (b *Builder) Packets(items int64) { b.recipe.Packet = items }

// Forget clears the steps' state.
func (b *Builder) Forget() { b.recipe.Forget = true }

// Report gives the present value of a parameter that moves with the item count.
func (b *Builder) Report(name string, value float64) {
	if b.recipe.Readings == nil {
		b.recipe.Readings = Values{}
	}
	b.recipe.Readings[name] = Number(value)
}

// Gauge says how to read a parameter that moves with the samples, from the state of the step that gave a result.
func (b *Builder) Gauge(name string, result Stream, read func(state []byte) Value) {
	if b.recipe.Gauges == nil {
		b.recipe.Gauges = map[string]Gauge{}
	}
	b.recipe.Gauges[name] = Gauge{result.Index, read}
}

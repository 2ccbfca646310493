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
	// At is the output item from which the new recipe holds.
	At int64
	// Restart means that the previous recipe ran up to At, and that the new one starts a stream from 0.
	Restart bool
	// ByMessage means that a message asked for the changes.
	ByMessage bool
}

// Builder is what a family's Build works with: it reads values, and declares ports and steps.
type Builder struct {
	Variant
	occasion Occasion
	twin     Twin
	recipe   *Recipe
	err      error
}

// Recipe runs the twin's Build on checked values.
func (t Twin) Recipe(o Occasion) (*Recipe, error) {
	r := &Recipe{Values: Values{}, Wiring: o.Wiring, Pace: Ratio{1, 1}, History: 1, memo: map[string]any{}}
	if o.Previous != nil {
		maps.Copy(r.Values, o.Previous.Values)
		maps.Copy(r.memo, o.Previous.memo)
	}
	maps.Copy(r.Values, o.Changes)
	b := &Builder{Variant: t.Variant, occasion: o, twin: t, recipe: r}
	t.Build(b)
	for _, side := range []Side{r.Inputs, r.Outputs} {
		for _, port := range side.Ports {
			if port.Bytes() > MaxItemBytes {
				b.Refuse("an item must be at most %d bytes, got %d", MaxItemBytes, port.Bytes())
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

// Arg passes a parameter to a kernel function in its declared type. A list is passed an element at a time.
func (b *Builder) Arg(name string) kernel.Arg {
	p, _ := b.twin.Param(name)
	t := b.TypeOf(p)
	if t == Bool {
		t = kernel.U8
	}
	return kernel.Cycle(name, t, b.List(name))
}

// Set reports whether a setter or a message has just given a parameter.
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

// At returns the output item from which this recipe holds.
func (b *Builder) At() int64 {
	if b.occasion.Restart {
		return 0
	}
	return b.occasion.At
}

// Remember keeps a value for the next recipe, and returns what the last one kept under that name.
func Remember[T any](b *Builder, name string, next func(last T) T) T {
	last, _ := b.recipe.memo[name].(T)
	value := next(last)
	b.recipe.memo[name] = value
	return value
}

// Oscillator returns one that takes perItem steps for each output item. Its phase goes on from where the last
// recipe left it, across restarts too, or from what adjust, if given, makes of that.
func (b *Builder) Oscillator(step kernel.Angle, perItem int64, adjust func(kernel.Angle) kernel.Angle) kernel.Oscillator {
	return Remember(b, "oscillator", func(last kernel.Oscillator) kernel.Oscillator {
		phase := last.At(b.occasion.At * perItem)
		if adjust != nil {
			phase = adjust(phase)
		}
		return kernel.Oscillator{Phase: phase - step*kernel.Angle(b.At()*perItem), Step: step}
	})
}

// Element returns the type in which an untyped block moves items of a size, and how many make an item.
func (b *Builder) Element(itemBytes int64) (t kernel.Type, width int64) {
	for _, t = range []kernel.Type{b.recipe.Wiring.Element, kernel.U64, kernel.I32, kernel.I16, kernel.U8} {
		if t != Untyped && itemBytes%t.Size == 0 {
			break
		}
	}
	return t, itemBytes / t.Size
}

// Input declares the block's one input, whose items are width elements.
func (b *Builder) Input(t kernel.Type, width int64) Stream { return b.Inputs(t, width, 1, 1)[0] }

// Inputs declares between least and most like inputs, and returns those that are connected.
func (b *Builder) Inputs(t kernel.Type, width int64, least, most int) (streams []Stream) {
	side := Side{Min: least, Max: most}
	for port := range max(b.recipe.Wiring.Inputs, least) {
		streams = append(streams, Stream{Index: port, Port: true, Type: t})
		side.Ports = append(side.Ports, Port{streams[port], width})
	}
	b.recipe.Inputs = side
	return streams
}

// Apply adds a step, and returns its result.
func (b *Builder) Apply(shape kernel.Shape, out kernel.Type, in ...Stream) Stream {
	b.recipe.Steps = append(b.recipe.Steps, Step{shape, in, out})
	return Stream{Index: len(b.recipe.Steps) - 1, Type: out}
}

// Output declares the result of a step as the block's one output, whose items are width elements.
func (b *Builder) Output(result Stream, width int64) {
	b.Outputs(width, 1, 1, func(int, int) Stream { return result })
}

// Outputs declares between least and most like outputs, and asks for the result of each that is connected.
func (b *Builder) Outputs(width int64, least, most int, result func(port, ports int) Stream) {
	side, ports := Side{Min: least, Max: most}, max(b.recipe.Wiring.Outputs, least)
	for port := range ports {
		side.Ports = append(side.Ports, Port{result(port, ports), width})
	}
	b.recipe.Outputs = side
}

// Through declares a block that is one step from the variant's input type to its output type.
func (b *Builder) Through(shape kernel.Shape, width int64) {
	b.Output(b.Apply(shape, b.Out, b.Input(b.In, width)), width)
}

// Pace sets the block's rate, which is otherwise one for one.
func (b *Builder) Pace(pace Pace) { b.recipe.Pace = pace }

// Decimate makes the block take so many items for each that it gives.
func (b *Builder) Decimate(by int64) { b.Pace(Ratio{In: by, Out: 1}) }

// History sets what history() returns.
func (b *Builder) History(items int64) { b.recipe.History = items }

// Tag marks the item from which this recipe holds.
func (b *Builder) Tag(tag Tag) { b.recipe.Tags = append(b.recipe.Tags, tag) }

// Forget clears the steps' state.
func (b *Builder) Forget() { b.recipe.Forget = true }

// Report gives the present value of a parameter that moves.
func (b *Builder) Report(name string, value float64) {
	if b.recipe.Readings == nil {
		b.recipe.Readings = map[string]float64{}
	}
	b.recipe.Readings[name] = value
}

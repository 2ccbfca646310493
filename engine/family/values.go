package family

import (
	"encoding/binary"

	"gocuda/engine/kernel"
)

// Value returns a parameter.
func (b *Builder) Value(name string) Value { return b.recipe.Values[name] }

// List returns a copy of a parameter's elements. For their number alone, Value has it without the copy.
func (b *Builder) List(name string) []complex128 { return b.Value(name).Numbers() }

// Float returns a real parameter.
func (b *Builder) Float(name string) float64 { return real(b.List(name)[0]) }

// Int returns an integer parameter.
func (b *Builder) Int(name string) int64 { return int64(b.Float(name)) }

// Word returns all the bits of a 64-bit integer.
func (b *Builder) Word(name string) uint64 { return binary.LittleEndian.Uint64(b.Value(name).Data) }

// Bool returns a flag.
func (b *Builder) Bool(name string) bool { return b.Float(name) != 0 }

// Text returns a parameter that is a string.
func (b *Builder) Text(name string) string { return b.Value(name).Texts[0] }

// Arg passes a parameter to a kernel function in its declared type. Element n gets entry n of a list, cyclically.
func (b *Builder) Arg(name string) kernel.Arg {
	p, _ := b.twin.Param(name)
	t := b.TypeOf(p)
	if t == Bool {
		t = kernel.U8
	}
	return kernel.Cycle(name, t, b.List(name))
}

// Changed reports whether a setter, a message or a tag has just given a parameter.
func (b *Builder) Changed(name string) bool {
	_, given := b.Context.Changes[name]
	return given && b.Context.Previous != nil
}

// ChangedOrInitial is Changed, but is true in the constructor too.
func (b *Builder) ChangedOrInitial(name string) bool {
	_, given := b.Context.Changes[name]
	return given
}

// Previous returns the elements that a parameter had until now, or nil in the constructor.
func (b *Builder) Previous(name string) []complex128 {
	if b.Context.Previous == nil {
		return nil
	}
	return b.Context.Previous.Values[name].Numbers()
}

// Amend replaces the value of a list parameter, for its getter and for later recipes.
func (b *Builder) Amend(name string, list []complex128) { b.recipe.Values[name] = List(list...) }

// Derive is Amend for a parameter that is one real number.
func (b *Builder) Derive(name string, value float64) { b.recipe.Values[name] = Number(value) }

// Report gives the getter of a parameter that Moves with the item count its value at Start.
func (b *Builder) Report(name string, value float64) { b.recipe.Readings[name] = Number(value) }

// Gauge makes the getter of a parameter that Moves with the samples read the state of the step that computes result.
func (b *Builder) Gauge(name string, result Stream, read func(state []byte) Value) {
	b.recipe.Gauges[name] = Gauge{result.Index, read}
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// fold declares a block that combines least or more inputs, element by element.
func fold(b *family.Builder, f shape.Func, least int) { combine(b, shape.Fold(f), least) }

// combine is fold for a shape that is one.
func combine(b *family.Builder, s kernel.Shape, least int) {
	x := b.Inputs(b.In, b.Int("vlen"), least, family.MaxStreams)
	b.Output(b.Apply(s, b.Out, x...), b.Int("vlen"))
}

// foldCompanion is the GRC block of a family that is a fold.
func foldCompanion(id, label string) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.MathOperators,
		Fields: []family.Field{family.StreamCount("num_inputs", "Inputs")},
		Inputs: []family.Socket{{Count: "${num_inputs}"}},
	}}
}

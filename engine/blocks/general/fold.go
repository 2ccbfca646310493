package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

// fold declares a block that combines its inputs, of which it needs at least so many, element by element.
func fold(b *block.Builder, f shape.Func, least int) {
	x := b.Inputs(b.In, b.Int("vlen"), least, block.MaxStreams)
	b.Output(b.Apply(shape.Fold(f), b.Out, x...), b.Int("vlen"))
}

// foldCompanion is the GRC block of a family that is a fold.
func foldCompanion(id, label string) []block.Companion {
	return []block.Companion{{
		ID: id, Label: label, Category: block.MathOperators,
		Fields: []block.Field{block.StreamCount("num_inputs", "Inputs")},
		Inputs: []block.Socket{{Count: "${num_inputs}"}},
	}}
}

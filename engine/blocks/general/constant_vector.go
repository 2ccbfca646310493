package general

import (
	"gocuda/engine/block"
)

// constantVector is the parameter k of a block that combines each vector with a constant one.
func constantVector(doc string) block.Param {
	return block.Param{
		Name: "k", Type: block.In, Length: &block.Range{Min: 1, Max: block.MaxItemBytes}, Get: "k", Set: "set_k", Doc: doc,
	}
}

// constantCompanion is the GRC block of a family that takes constantVector. At a vector length of 1 it makes the
// scalar family of the same name.
func constantCompanion(id, label, initial string) []block.Companion {
	return []block.Companion{{
		ID: id, Label: label, Category: block.MathOperators,
		Doc:  "The constant is one number if the vector length is 1, and otherwise a list of that length.",
		Twin: "${type.twin.replace('_v', '_') if vlen() == 1 else type.twin}",
		Fields: []block.Field{
			{
				For: "k", ID: "const", Label: "Constant", Default: initial,
				Type: "${type.k.replace('_vector', '') if vlen == 1 else type.k}",
			},
			{For: "vlen"},
		},
		Asserts: []string{"${vlen == 1 or len(const) == vlen}"},
	}}
}

// fixedLength returns the length of a list that sets the size of the items, and so cannot change.
func fixedLength(b *block.Builder, name string) int64 {
	length := len(b.List(name))
	if before := b.Before(name); before != nil && len(before) != length {
		b.Refuse("the length of %s must stay %d, got %d", name, len(before), length)
	}
	return int64(length)
}

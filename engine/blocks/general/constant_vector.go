package general

import (
	"gocuda/engine/family"
)

// constantVector is the parameter k of a block that combines each vector with a constant one.
func constantVector(doc string) family.Param {
	return family.Param{
		Name: "k", Type: family.In, Length: &family.Range{Min: 1, Max: family.MaxItemBytes}, Get: "k", Set: "set_k", Doc: doc,
	}
}

// constantCompanion is the GRC block of a family that takes constantVector. At a vector length of 1 it makes the
// scalar family of the same name.
func constantCompanion(id, label, initial string) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.MathOperators,
		Doc:  "The constant is one number if the vector length is 1, and otherwise a list of that length.",
		Twin: "${type.twin.replace('_v', '_') if vlen() == 1 else type.twin}",
		Fields: []family.Field{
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
func fixedLength(b *family.Builder, name string) int64 {
	length := b.Value(name).Len()
	if before := b.Previous(name); before != nil && len(before) != length {
		b.Refuse("the length of %s must stay %d, got %d", name, len(before), length)
	}
	return int64(length)
}

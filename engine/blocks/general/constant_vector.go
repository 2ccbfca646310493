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

// fixedLength returns the length of a list that sets the size of the items, and so cannot change.
func fixedLength(b *block.Builder, name string) int64 {
	length := len(b.List(name))
	if before := b.Before(name); before != nil && len(before) != length {
		b.Refuse("the length of %s must stay %d, got %d", name, len(before), length)
	}
	return int64(length)
}

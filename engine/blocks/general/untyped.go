package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// streamItemSize is ItemSize under the name that a few stock blocks give it.
var streamItemSize = renamed(family.ItemSize, "sizeof_stream_item")

func renamed(p family.Param, name string) family.Param {
	p.Name = name
	return p
}

// itemsParam is a count of items that are regrouped together.
func itemsParam(name string, initial any, doc string) family.Param {
	return family.Param{Name: name, Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation}, Default: initial, Doc: doc}
}

// passItems declares a block whose output is its input.
func passItems(b *family.Builder, itemBytes int64) {
	t, width := b.Element(itemBytes)
	b.Output(b.Apply(shape.Same{}, t, b.Input(t, width)), width)
}

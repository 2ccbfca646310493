package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// registerConverter completes and registers a family that turns one type into another. Its first parameter is vlen.
func registerConverter(name, label string, in, out kernel.Type, family block.Family) *block.Family {
	family.Stock, family.Variants = "blocks."+name, block.Only(in, out)
	family.Params = append([]block.Param{block.Vlen}, family.Params...)
	if family.Companions == nil {
		family.Companions = make([]block.Companion, 1)
	}
	c := &family.Companions[0]
	c.ID, c.Label, c.Category = "blocks_"+name, label, block.TypeConverters
	if family.Build == nil {
		family.Build = func(b *block.Builder) { b.Through(shape.Map{File: kernels.File(name)}, b.Int("vlen")) }
	}
	return block.Register(family)
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// registerConverter completes and registers a family that turns one type into another. Its first parameter is vlen.
func registerConverter(name, label string, in, out kernel.Type, f family.Family) *family.Family {
	f.Stock, f.Variants = "blocks."+name, family.Only(in, out)
	f.Params = append([]family.Param{family.Vlen}, f.Params...)
	if f.Companions == nil {
		f.Companions = make([]family.Companion, 1)
	}
	c := &f.Companions[0]
	c.ID, c.Label, c.Category = "blocks_"+name, label, family.TypeConverters
	if f.Build == nil {
		f.Build = func(b *family.Builder) { b.Through(shape.Map{File: kernels.File(name)}, b.Int("vlen")) }
	}
	return family.Register(f)
}

func scaleParam(doc string) family.Param {
	return family.Param{Name: "scale", Type: kernel.F32, Default: 1.0, Get: "scale", Set: "set_scale", Doc: doc}
}

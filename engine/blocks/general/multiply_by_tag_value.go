package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.multiply_by_tag_value",
	Doc: `Multiplies by the number in the latest tag of a key, and by 1 before the first.

	y[n] = k · x[n]

A tag that holds no number is logged, and changes nothing.`,
	Variants: family.Suffixes("cc"),
	Params: []family.Param{
		{Name: "tag_name", Type: family.Text, Doc: "The key of the tags."},
		family.Vlen,
		{Name: "k", Type: family.In, Default: 1.0, Hidden: true, Get: "k", Doc: "The factor."},
	},
	Companions: []family.Companion{{
		ID: "blocks_multiply_by_tag_value_cc", Label: "Multiply by Tag Value", Category: family.MathOperators,
		Fields: []family.Field{{For: "tag_name", ID: "tagname"}},
	}},
	Build: func(b *family.Builder) {
		b.OnTag(b.Text("tag_name"), func(k family.Value) family.Values { return family.Values{"k": k} })
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), b.Arg("k"))), b.Int("vlen"))
	},
})

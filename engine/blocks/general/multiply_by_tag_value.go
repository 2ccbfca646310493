package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.multiply_by_tag_value",
	Doc: `Multiplies by the number in the latest tag of a key, and by 1 before the first.

	y[n] = k · x[n]

A tag that holds no number is logged, and changes nothing.`,
	Variants: block.Suffixes("cc"),
	Params: []block.Param{
		{Name: "tag_name", Type: block.Text, Doc: "The key of the tags."},
		block.Vlen,
		{Name: "k", Type: block.In, Default: 1.0, Hidden: true, Get: "k", Doc: "The factor."},
	},
	Companions: []block.Companion{{
		ID: "blocks_multiply_by_tag_value_cc", Label: "Multiply by Tag Value", Category: block.MathOperators,
		Fields: []block.Field{{For: "tag_name", ID: "tagname"}},
	}},
	Build: func(b *block.Builder) {
		b.Steer(b.Text("tag_name"), func(k block.Value) block.Values { return block.Values{"k": k} })
		b.Through(shape.Map(shape.Call(kernels.File("multiply"), b.Arg("k"))), b.Int("vlen"))
	},
})

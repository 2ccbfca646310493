package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.multiply",
	Doc: `Multiplies any number of streams. Integers wrap.

	y[n] = x0[n] · x1[n] · …`,
	Differs:    "It runs to the end of its shortest input, where stock may lose the last few items.",
	Variants:   family.Suffixes("cc=vcc ff=vff ii=vii ss=vss"),
	Params:     []family.Param{family.Vlen},
	Companions: foldCompanion("blocks_multiply_xx", "Multiply"),
	Build:      func(b *family.Builder) { combine(b, shape.Product{}, 1) },
})

var _ = family.Register(family.Family{
	Stock: "blocks.multiply_conjugate",
	Doc: `Multiplies one stream by the conjugate of another.

	y[n] = x0[n] · conj(x1[n])`,
	Variants: family.Suffixes("cc"),
	Params:   []family.Param{family.Vlen},
	Companions: []family.Companion{{
		ID: "blocks_multiply_conjugate_cc", Label: "Multiply Conjugate", Category: family.MathOperators,
		Inputs: []family.Socket{{Label: "in0"}, {Label: "in1"}},
	}},
	Build: func(b *family.Builder) {
		x := b.Inputs(b.In, b.Int("vlen"), 2, 2)
		b.Output(b.Apply(shape.MultiplyConjugate(), b.Out, x...), b.Int("vlen"))
	},
})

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
		b.Through(multiplyBy(b.Arg("k")), b.Int("vlen"))
	},
})

// multiplyBy is y[n] = k · x[n].
func multiplyBy(k kernel.Arg) shape.Map { return shape.Map(shape.Times(k)) }

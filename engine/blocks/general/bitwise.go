package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	_ = block.Register(bitwiseFamily("and", "And", "&", "Keeps the bits that are set in all of its inputs."))
	_ = block.Register(bitwiseFamily("or", "Or", "|", "Keeps the bits that are set in any of its inputs."))
	_ = block.Register(bitwiseFamily("xor", "Xor", "^", "Keeps the bits that are set in an odd number of its inputs."))
)

var _ = block.Register(block.Family{
	Stock: "blocks.not",
	Doc: `Flips every bit.

	y[n] = ~x[n]`,
	Variants:   integerVariants,
	Params:     []block.Param{block.Vlen},
	Companions: []block.Companion{{ID: "blocks_not_xx", Label: "Not", Category: block.BooleanOperators, Args: scalarsOnly}},
	Build:      func(b *block.Builder) { b.Through(shape.Map(bitwise("^", kernel.Const(-1))), b.Int("vlen")) },
})

var _ = block.Register(block.Family{
	Stock: "blocks.and_const",
	Doc: `Keeps the bits that are set in a mask.

	y[n] = x[n] & k`,
	Variants: integerVariants,
	Params:   []block.Param{{Name: "k", Type: block.In, Get: "k", Set: "set_k", Doc: "The mask."}},
	Companions: []block.Companion{{
		ID: "blocks_and_const_xx", Label: "And Const", Category: block.BooleanOperators,
		Fields: []block.Field{{For: "k", ID: "const", Label: "Constant", Default: "0"}},
	}},
	Build: func(b *block.Builder) { b.Through(shape.Map(bitwise("&", b.Arg("k"))), 1) },
})

var (
	integerVariants = block.Suffixes("ii ss bb")
	scalarsOnly     = map[string]string{"vlen": "1"}
)

func bitwiseFamily(name, label, operator, summary string) block.Family {
	companions := foldCompanion("blocks_"+name+"_xx", label)
	companions[0].Category, companions[0].Args = block.BooleanOperators, scalarsOnly
	return block.Family{
		Stock:      "blocks." + name,
		Doc:        summary + "\n\n\ty[n] = x0[n] " + operator + " x1[n] " + operator + " …",
		Variants:   integerVariants,
		Params:     []block.Param{block.Vlen},
		Companions: companions,
		Build:      func(b *block.Builder) { fold(b, bitwise(operator), 1) },
	}
}

func bitwise(operator string, args ...kernel.Arg) shape.Func {
	return shape.Func{File: kernels.File("bitwise"), Args: args, Defines: kernel.Defines{"OPERATOR": operator}}
}

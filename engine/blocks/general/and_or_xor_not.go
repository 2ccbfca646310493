package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	_ = family.Register(bitwiseFamily("and", "And", "&", "Keeps the bits that are set in all of its inputs."))
	_ = family.Register(bitwiseFamily("or", "Or", "|", "Keeps the bits that are set in any of its inputs."))
	_ = family.Register(bitwiseFamily("xor", "Xor", "^", "Keeps the bits that are set in an odd number of its inputs."))
)

var _ = family.Register(family.Family{
	Stock: "blocks.not",
	Doc: `Flips every bit.

	y[n] = ~x[n]`,
	Variants:   integerVariants,
	Params:     []family.Param{family.Vlen},
	Companions: []family.Companion{{ID: "blocks_not_xx", Label: "Not", Category: family.BooleanOperators, Args: scalarsOnly}},
	Build:      func(b *family.Builder) { b.Through(shape.Map(Bitwise("^", kernel.Const(-1))), b.Int("vlen")) },
})

var _ = family.Register(family.Family{
	Stock: "blocks.and_const",
	Doc: `Keeps the bits that are set in a mask.

	y[n] = x[n] & k`,
	Variants: integerVariants,
	Params:   []family.Param{{Name: "k", Type: family.In, Get: "k", Set: "set_k", Doc: "The mask."}},
	Companions: []family.Companion{{
		ID: "blocks_and_const_xx", Label: "And Const", Category: family.BooleanOperators,
		Fields: []family.Field{{For: "k", ID: "const", Label: "Constant", Default: "0"}},
	}},
	Build: func(b *family.Builder) { b.Through(shape.Map(Bitwise("&", b.Arg("k"))), 1) },
})

var (
	integerVariants = family.Suffixes("ii ss bb")
	scalarsOnly     = map[string]string{"vlen": "1"}
)

func bitwiseFamily(name, label, operator, summary string) family.Family {
	companions := foldCompanion("blocks_"+name+"_xx", label)
	companions[0].Category, companions[0].Args = family.BooleanOperators, scalarsOnly
	return family.Family{
		Stock:      "blocks." + name,
		Doc:        summary + "\n\n\ty[n] = x0[n] " + operator + " x1[n] " + operator + " …",
		Variants:   integerVariants,
		Params:     []family.Param{family.Vlen},
		Companions: companions,
		Build:      func(b *family.Builder) { fold(b, Bitwise(operator), 1) },
	}
}

// Bitwise returns the function that applies a C operator to two integers, or to one and an argument.
func Bitwise(operator string, args ...kernel.Arg) shape.Func {
	return shape.Func{File: kernels.File("bitwise"), Args: args, Defines: kernel.Defines{"OPERATOR": operator}}
}

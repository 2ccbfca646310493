package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.add_const",
	Doc: `Adds a constant. Integers wrap.

	y[n] = x[n] + k`,
	Variants: family.Suffixes("cc ff ii ss bb"),
	Params:   []family.Param{{Name: "k", Type: family.In, Get: "k", Set: "set_k", Doc: "The constant."}},
	Build: func(b *family.Builder) {
		b.Through(addConst(b.Arg("k")), 1)
	},
})

var _ = registerVectorConst("Add Const", "0", "The constants", addConst, family.Family{
	Stock: "blocks.add_const",
	Doc: `Adds a constant vector to each vector. Integers wrap.

	y[n][i] = x[n][i] + k[i]`,
	Variants: family.Suffixes("vcc vff vii vss vbb"),
})

var _ = family.Register(family.Family{
	Stock: "blocks.multiply_const",
	Doc: `Multiplies by a constant. Integers wrap.

	y[n] = k · x[n]`,
	Variants: family.Suffixes("cc ff ii ss"),
	Params:   []family.Param{{Name: "k", Type: family.In, Get: "k", Set: "set_k", Doc: "The factor."}, family.Vlen},
	Companions: []family.Companion{{
		ID: "blocks_multiply_const_xx", Label: "Fast Multiply Const", Category: family.MathOperators,
		Fields: []family.Field{{For: "k", ID: "const", Label: "Constant", Default: "0"}},
	}},
	Build: func(b *family.Builder) {
		b.Through(multiplyBy(b.Arg("k")), b.Int("vlen"))
	},
})

var _ = registerVectorConst("Multiply Const", "1", "The factors", multiplyBy, family.Family{
	Stock: "blocks.multiply_const",
	Doc: `Multiplies each vector by a constant vector. Integers wrap.

	y[n][i] = k[i] · x[n][i]`,
	Variants: family.Suffixes("vcc vff vii vss"),
})

func addConst(k kernel.Arg) shape.Map { return shape.Map(shape.Sum(k)) }

// registerVectorConst completes and registers a family that combines each vector with a constant vector k. At a vector
// length of 1, its Companion block makes the scalar family of the same name.
func registerVectorConst(label, initial, doc string, combine func(k kernel.Arg) shape.Map, f family.Family) *family.Family {
	f.Params = []family.Param{{
		Name: "k", Type: family.In, Length: &family.Range{Min: 1, Max: family.MaxItemBytes}, Get: "k", Set: "set_k",
		Doc: doc + "; their number is the vector length.",
	}}
	f.Companions = []family.Companion{{
		ID: "blocks_" + f.Name() + "_vxx", Label: label, Category: family.MathOperators,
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
	f.Build = func(b *family.Builder) {
		length := b.Value("k").Len()
		if before := b.Previous("k"); before != nil && len(before) != length {
			b.Refuse("the length of k must stay %d, got %d", len(before), length)
		}
		b.Through(combine(b.Arg("k")), int64(length))
	}
	return family.Register(f)
}

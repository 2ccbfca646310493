package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.exponentiate_const",
	Doc: `Raises each stream to a whole power, by repeated squaring.

	y[n] = x[n] ^ exponent

As in stock, an exponent below 1 counts as 1.`,
	Variants: []family.Variant{{Suffix: "_cci", In: kernel.CF32, Out: kernel.CF32}},
	Params:   []family.Param{{Name: "exponent", Type: kernel.I32, Set: "set_exponent", Doc: "The power."}, family.Vlen},
	Companions: []family.Companion{{
		ID: "blocks_exponentiate_const_cci", Label: "Exponentiate Const Int", Category: family.MathOperators,
		Fields: []family.Field{{For: "exponent", Default: "1"}, family.OneOrMore("num_ports", "Streams")},
		Inputs: []family.Socket{{Count: "${num_ports}"}}, Outputs: []family.Socket{{Count: "${num_ports}"}},
	}},
	Build: func(b *family.Builder) {
		raise, width := shape.Specialised{File: kernels.File("exponentiate_const"), Count: max(b.Int("exponent"), 1)}, b.Int("vlen")
		b.Parallel(family.Item{Type: b.In, Width: width}, width, 1, family.MaxStreams, func(x family.Stream) family.Stream {
			return b.Apply(raise, b.Out, x)
		})
	},
})

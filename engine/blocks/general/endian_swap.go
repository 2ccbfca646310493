package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock:    "blocks.endian_swap",
	Doc:      `Reverses the order of the bytes in each item. So the two parts of a complex item change places too.`,
	Differs:  "It refuses any other size when it is made. Stock fails only once it runs.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{{Name: "item_size_bytes", Type: kernel.I64, Default: 1, Doc: "Bytes in each item: 1, 2, 4 or 8."}},
	Companions: []family.Companion{{
		ID: "blocks_endian_swap", Label: "Endian Swap", Category: family.StreamOperators, Twin: "endian_swap",
		Fields: []family.Field{{
			ID: "type", Label: "Type", Type: "enum", Hide: "part",
			Options: []string{"complex", "s32", "s16"}, Labels: []string{"Complex", "Int", "Short"},
		}},
		Args:   map[string]string{"item_size_bytes": "${dict(complex=8, s32=4, s16=2)[type]}"},
		Inputs: []family.Socket{{Type: "${type}"}}, Outputs: []family.Socket{{Type: "${type}"}},
	}},
	Build: func(b *family.Builder) {
		size := b.Int("item_size_bytes")
		t, known := map[int64]kernel.Type{1: kernel.U8, 2: kernel.I16, 4: kernel.I32, 8: kernel.U64}[size]
		if !known {
			b.Refuse("item_size_bytes must be 1, 2, 4 or 8, got %d", size)
			return
		}
		b.Output(b.Apply(shape.Map{File: kernels.File("endian_swap")}, t, b.Input(t, 1)), 1)
	},
})

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var (
	wordBits = &family.Range{Min: 1, Max: 32}
	kBits    = []family.Param{{Name: "k", Type: kernel.I64, Range: wordBits, Doc: "Bits in each packed byte."}}
)

var _ = family.Register(family.Family{
	Stock: "blocks.pack_k_bits",
	Doc: `Packs the lowest bits of k bytes into one byte, the first as the highest. A tag goes to the byte that holds its bit.

	y[n] = Σ (x[n·k + i] & 1) << (k − 1 − i)`,
	Variants:   family.Suffixes("bb"),
	Inherits:   family.Decimator,
	Params:     kBits,
	Companions: []family.Companion{{ID: "blocks_pack_k_bits_bb", Label: "Pack K Bits", Category: family.ByteOperators}},
	Build: func(b *family.Builder) {
		k := b.Int("k")
		regroup(b, word{1, msbFirst}, word{k, msbFirst}, 1)
		b.MoveTags(func(tag family.Incoming) []family.Tag { return []family.Tag{tag.To(0, tag.Offset/k)} })
	},
})

var _ = family.Register(family.Family{
	Stock: "blocks.unpack_k_bits",
	Doc: `Gives each of the lowest k bits of a byte a byte of its own, the highest first.

	y[n·k + i] = (x[n] >> (k − 1 − i)) & 1`,
	Variants:   family.Suffixes("bb"),
	Inherits:   family.Interpolator,
	Params:     kBits,
	Companions: []family.Companion{{ID: "blocks_unpack_k_bits_bb", Label: "Unpack K Bits", Category: family.ByteOperators}},
	Build:      func(b *family.Builder) { regroup(b, word{b.Int("k"), msbFirst}, word{1, msbFirst}, 1) },
})

var _ = family.Register(chunkFamily("packed_to_unpacked", "Packed to Unpacked",
	`Cuts the bits of its items into chunks, and gives each chunk an item, with its first bit as the highest.

	y[n] = bits n·bits_per_chunk to (n + 1)·bits_per_chunk − 1 of x`,
	func(b *family.Builder, packed, chunk word) { regroup(b, packed, chunk, family.MaxStreams) }))

var _ = family.Register(chunkFamily("unpacked_to_packed", "Unpacked to Packed",
	`Takes a chunk of low bits from each item, the highest first, and fills whole items with them.

	x[n] = bits n·bits_per_chunk to (n + 1)·bits_per_chunk − 1 of y`,
	func(b *family.Builder, packed, chunk word) { regroup(b, chunk, packed, family.MaxStreams) }))

func chunkFamily(name, label, doc string, build func(b *family.Builder, packed, chunk word)) family.Family {
	sockets := []family.Socket{{Count: "${num_ports}"}}
	return family.Family{
		Stock: "blocks." + name,
		Doc:   doc,
		Differs: "Each run starts at the first bit of its input, where stock keeps its place within an item. " +
			"The tags of a last item that is only partly used pass too.",
		Variants: integerVariants,
		Params: []family.Param{
			{Name: "bits_per_chunk", Type: kernel.I64, Range: wordBits, Doc: "Bits in each unpacked item."},
			{Name: "endianness", Type: kernel.I32, Enum: endianness, Doc: "Which end of a packed item comes first."},
		},
		Companions: []family.Companion{{
			ID: "blocks_" + name + "_xx", Label: label, Category: family.ByteOperators,
			Fields: []family.Field{
				{For: "bits_per_chunk", Default: "2"},
				{For: "endianness", Default: "gr.GR_MSB_FIRST", Labels: []string{"MSB", "LSB"}},
				family.OneOrMore("num_ports", "Ports"),
			},
			Inputs: sockets, Outputs: sockets,
		}},
		Build: func(b *family.Builder) {
			packed, chunk := word{8 * b.In.Size, b.Int("endianness")}, word{b.Int("bits_per_chunk"), msbFirst}
			if chunk.bits > packed.bits {
				b.Refuse("bits_per_chunk must be at most %d, got %d", packed.bits, chunk.bits)
			}
			build(b, packed, chunk)
		},
	}
}

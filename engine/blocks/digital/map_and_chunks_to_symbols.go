package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.map",
	Doc: `Replaces each byte with its entry in a table. A byte that has none stays what it is.

	y[n] = map[x[n]]`,
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "map", Type: kernel.I32, Length: anyTable, Get: "map", Set: "set_map", Doc: "The table, of whose entries the lowest 8 bits count."},
	},
	Companions: []family.Companion{{ID: "digital_map_bb", Label: "Map", Category: family.SymbolCoding}},
	Build: func(b *family.Builder) {
		entries, table := b.List("map"), make([]complex128, 256)
		for i := range table {
			entry := uint8(i)
			if i < len(entries) {
				entry = uint8(int64(real(entries[i])))
			}
			table[i] = complex(float64(entry), 0)
		}
		b.Amend("map", table)
		b.Through(lookUp(b.Out, table, 1), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "digital.chunks_to_symbols",
	Doc: `Replaces each number with a symbol of D samples, on any number of streams.

	y[n·D + k] = symbol_table[x[n]·D + k]

A vector on the set_symbol_table port replaces the table. So does one in a tag of that key, from the tag's item on.`,
	Differs: "A number that the table lacks gives zeros, where stock reads beyond the table. " +
		"Only the tags on the first input replace the table, and they do so for all streams at that item.",
	Variants: family.Suffixes("bc bf sc sf ic if"),
	Inherits: family.Interpolator,
	Params: []family.Param{
		{
			Name: "symbol_table", Type: family.Out, Length: anyTable, Get: "symbol_table", Set: "set_symbol_table",
			Doc: "The symbols, one after another.",
		},
		{Name: "D", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1 << 24}, Default: 1, Get: "D", Doc: "Samples in each symbol."},
	},
	Messages: family.Handlers{"set_symbol_table": family.Sets("symbol_table", "symbol_table")},
	Companions: []family.Companion{{
		ID: "digital_chunks_to_symbols_xx", Label: "Chunks to Symbols", Category: family.SymbolCoding,
		Twin: "chunks_to_symbols_${str(in_type)[0]}${str(out_type)[0]}",
		Fields: []family.Field{
			{For: "symbol_table", Type: "${'complex_vector' if out_type == 'complex' else 'real_vector'}"},
			{For: "D", ID: "dimension", Label: "Dimension", Default: "2"},
			{ID: "in_type", Label: "Input Type", Type: "enum", Hide: "part", Options: []string{"int", "short", "byte"}},
			{ID: "out_type", Label: "Output Type", Type: "enum", Hide: "part", Options: []string{"complex", "float"}},
			family.OneOrMore("num_ports", "Ports"),
		},
		Inputs:  []family.Socket{{Type: "${in_type}", Count: "${num_ports}"}},
		Outputs: []family.Socket{{Type: "${out_type}", Count: "${num_ports}"}},
	}},
	Build: func(b *family.Builder) {
		b.Rate = family.Ratio(1, b.Int("D"))
		b.OnTag("set_symbol_table", func(table family.Value) family.Values { return family.Values{"symbol_table": table} })
		symbols := lookUp(b.Out, b.List("symbol_table"), b.Int("D"))
		b.Parallel(family.Item{Type: b.In, Width: 1}, 1, 1, family.MaxStreams, func(x family.Stream) family.Stream {
			return b.Apply(symbols, b.Out, x)
		})
	},
})

// lookUp replaces each element x with row x of a table, whose rows have parts entries.
func lookUp(t kernel.Type, table []complex128, parts int64) shape.Spread {
	entries := kernel.Table("table", t, slices.Concat(table, []complex128{0}))
	find := shape.Call(kernels.File("look_up"), entries, kernel.Integer("entries", int64(len(table))), kernel.Const(parts))
	return shape.Spread{Func: find, By: parts}
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock:    "blocks.head",
	Doc:      `Passes so many items, and then ends the stream. The count goes on through restarts, until reset().`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		streamItemSize,
		{Name: "nitems", Type: kernel.U64, Set: "set_length", Doc: "How many items to pass."},
		{Name: "reset", Type: family.Bool, Default: false, Hidden: true, Doc: "Starts the count again."},
	},
	Base: "streams.Head", Methods: []string{"reset()"},
	Companions: []family.Companion{{
		ID: "blocks_head", Label: "Head", Category: family.Misc,
		Fields:  []family.Field{{For: "nitems", ID: "num_items", Label: "Items", Default: "1024"}},
		Outputs: []family.Socket{{Optional: true}},
	}},
	Build: func(b *family.Builder) {
		passed := family.Carry(b, "passed", func(last int64) int64 {
			if b.Changed("reset") {
				return 0
			}
			return last + b.SinceChange.Ticks
		})
		b.Rate = family.OneForOne()
		b.Rate.End = b.Start.Ticks + max(itemCount(b, "nitems")-passed, 0)
		t, width := b.Element(b.Int("sizeof_stream_item"))
		x := b.Input(t, width)
		b.Outputs(width, 0, 1, func(int, int) family.Stream { return b.Apply(shape.Same{}, t, x) })
	},
})

var _ = family.Register(family.Family{
	Stock: "blocks.skiphead",
	Doc: `Drops the first items with their tags, and passes the rest. A restart drops no more.

	y[n] = x[n + nitems_to_skip]`,
	Differs:  "Tags stay on their items after a restart, where stock goes on moving them.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{family.ItemSize, {Name: "nitems_to_skip", Type: kernel.U64, Doc: "How many items to drop."}},
	Companions: []family.Companion{{
		ID: "blocks_skiphead", Label: "Skip Head", Category: family.Misc,
		Fields: []family.Field{{For: "nitems_to_skip", ID: "num_items", Label: "Items", Default: "1024"}},
	}},
	Build: func(b *family.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		taken := family.Carry(b, "taken", func(last int64) int64 { return last + b.SinceChange.Consumed(0) })
		// The bound keeps byte offsets from overflowing.
		skip := min(itemCount(b, "nitems_to_skip"), family.Never/b.Int("itemsize"))
		by := b.Start.Consumed(0) + max(skip-taken, 0) - b.Start.Ticks
		b.Rate = family.Varying(1, 1, func(_ int, ticks int64) int64 { return ticks + by })
		b.MoveTags(func(tag family.Incoming) []family.Tag {
			if tag.Offset < by {
				return nil
			}
			return []family.Tag{tag.To(0, tag.Offset-by)}
		})
		b.Output(b.Apply(shift(0, by, width), t, b.Input(t, width)), width)
	},
})

// itemCount returns a 64-bit count, clamped to Never.
func itemCount(b *family.Builder, name string) int64 {
	return int64(min(b.Float(name), float64(family.Never)))
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.keep_one_in_n",
	Doc: `Keeps the last of every n items. Setting n starts a new group.

	y[k] = x[k·n + n − 1]`,
	Differs: "A tag always goes to the item that is kept of its group. " +
		"Stock misplaces tags after a change of n, and rounds their offsets to float32.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{Name: "n", Type: kernel.I64, Range: groupLength, Set: "set_n", Doc: "Items in each group."},
	},
	Companions: []family.Companion{{
		ID: "blocks_keep_one_in_n", Label: "Keep 1 in N", Category: family.StreamOperators,
		Fields: []family.Field{{For: "n", Label: "N", Default: "1"}},
	}},
	Build: buildKeepOneInN,
})

func buildKeepOneInN(b *family.Builder) {
	t, width := b.Element(b.Int("itemsize"))
	n := b.Int("n")
	begun := family.Carry(b, "begun", func(last int64) int64 {
		if b.Changed("n") {
			return 0
		}
		return (last + b.SinceChange.Consumed(0)) % n
	})
	// The group of tick k begins at item origin + k·n.
	origin := b.Start.Consumed(0) - begun - b.Start.Ticks*n
	b.Rate = family.Varying(1, 1, func(_ int, ticks int64) int64 { return origin + ticks*n })
	b.MoveTags(func(tag family.Incoming) []family.Tag { return []family.Tag{tag.To(0, (tag.Offset-origin)/n)} })

	keep := shape.Indexed{
		Func: shape.Call(kernels.File("keep_one_in_n"), kernel.Const(width),
			kernel.Integer("origin", (origin+n-1)*width), kernel.Integer("stride", n*width)),
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			items := out.Rows(width)
			return kernel.Span{Lo: origin + items.Lo*n + n - 1, Hi: origin + items.Hi*n}.Times(width)
		},
	}
	b.Output(b.Apply(keep, t, b.Input(t, width)), width)
}

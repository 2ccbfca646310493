package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.keep_one_in_n",
	Doc: `Keeps the last of every n items. Setting n starts a new group.

	y[k] = x[k·n + n − 1]`,
	Differs: "A tag always goes to the item that is kept of its group. " +
		"Stock misplaces tags after a change of n, and rounds their offsets to float32.",
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{Name: "n", Type: kernel.I64, Range: groupLength, Set: "set_n", Doc: "Items in each group."},
	},
	Companions: []block.Companion{{
		ID: "blocks_keep_one_in_n", Label: "Keep 1 in N", Category: block.StreamOperators,
		Fields: []block.Field{{For: "n", Label: "N", Default: "1"}},
	}},
	Build: buildKeepOneInN,
})

func buildKeepOneInN(b *block.Builder) {
	t, width := b.Element(b.Int("itemsize"))
	n := b.Int("n")
	begun := block.Remember(b, "begun", func(last int64) int64 {
		if b.Set("n") {
			return 0
		}
		return (last + b.Taken(0)) % n
	})
	// The group of tick k begins at item origin + k·n.
	origin := b.Consumed(0) - begun - b.At()*n
	b.Pace(block.Varying(1, 1, func(_ int, ticks int64) int64 { return origin + ticks*n }))
	b.MoveTags(func(tag block.Incoming) []block.Tag { return []block.Tag{tag.To(0, (tag.Offset-origin)/n)} })

	keep := shape.Indexed{
		Func: shape.Call(kernels.File("keep_one_in_n"), kernel.Const(width),
			kernel.Integer("origin", (origin+n-1)*width), kernel.Integer("stride", n*width)),
		Reach: func(_ int, out kernel.Span) kernel.Span {
			items := out.Rows(width)
			return kernel.Span{Lo: origin + items.Lo*n + n - 1, Hi: origin + items.Hi*n}.Times(width)
		},
	}
	b.Output(b.Apply(keep, t, b.Input(t, width)), width)
}

package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

var _ = block.Register(block.Family{
	Stock: "blocks.repeat",
	Doc: `Gives each item several times. A tag goes to the first.

	y[n] = x[floor(n / repeat)]

A new count, from the setter or as a pair on the interpolation port, holds from the next input item on.`,
	Differs: "Tags stay on their items after a change, where stock 3.10.5 misplaces them, and keep their source, which 3.10.12 drops. " +
		"The getter shows a new count at once.",
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{
			Name: "repeat", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation},
			Get: "interpolation", Set: "set_interpolation", SetArg: "interp", Doc: "How often each item is given.",
		},
	},
	Messages: block.Handlers{"interpolation": block.Sets("repeat", "interpolation")},
	Companions: []block.Companion{{
		ID: "blocks_repeat", Label: "Repeat", Category: block.StreamOperators,
		Fields: []block.Field{{For: "repeat", ID: "interp", Label: "Interpolation"}},
	}},
	Build: func(b *block.Builder) {
		t, width := b.Element(b.Int("itemsize"))
		times := b.Int("repeat")
		g := newGroups(b, 1, times, width)
		each := g.indexed("repeat", kernel.Integer("times", times))
		each.Reads = times
		b.Output(b.Apply(each, t, b.Input(t, width)), width)
	},
})

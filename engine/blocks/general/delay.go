package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// maxWaiting bounds the items that a block may leave waiting in the buffer before it.
const maxWaiting = 1 << 28

var _ = block.Register(block.Family{
	Stock: "blocks.delay",
	Doc: `Puts zeros in front of each stream.

	y[n] = x[n − delay]

Raising the delay inserts zeros, and lowering it skips items. A number or a pair on the dly port sets it.`,
	Differs: "The items that it inserts are zeros, where stock's are stale memory. " +
		"A change before the start counts once, and not twice.",
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{
			Name: "delay", Type: kernel.I64, Range: &block.Range{Min: 0, Max: maxWaiting},
			Get: "dly", Set: "set_dly", SetArg: "d", Doc: "The delay, in items.",
		},
	},
	Messages: block.Handlers{"dly": block.Sets("delay", "dly")},
	Companions: []block.Companion{{
		ID: "blocks_delay", Label: "Delay", Category: block.Misc,
		Fields: []block.Field{
			{For: "delay", Default: "0"},
			block.OneOrMore("num_ports", "Streams"),
			block.LaterShowPorts,
		},
		Inputs: []block.Socket{{Count: "${num_ports}"}}, Outputs: []block.Socket{{Count: "${num_ports}"}},
	}},
	Build: buildDelay,
})

func buildDelay(b *block.Builder) {
	t, width := b.Element(b.Int("itemsize"))
	delay := b.Int("delay")
	// first is the earliest item that is still to be given. One input may have been taken an item ahead of another.
	first := block.Remember(b, "first", func(last int64) int64 {
		if b.At() == 0 {
			last = 0
		} else {
			last = max(last, b.At()-int64(real(b.Before("delay")[0])))
		}
		for port := range b.Wiring().Inputs {
			last = max(last, b.Consumed(port)-1)
		}
		return last
	})
	b.History(delay + 1)
	b.Pace(block.Varying(1, 1, func(_ int, ticks int64) int64 { return max(ticks-delay, 0) }))
	outputs := b.Wiring().Outputs
	b.MoveTags(func(tag block.Incoming) []block.Tag {
		// The tag of a skipped item goes to the next that is given.
		return tag.ToAll(outputs, max(tag.Offset+delay, b.At()))
	})

	later := shape.Indexed{
		Func: shape.Call(kernels.File("delay"), kernel.Integer("by", delay*width), kernel.Integer("first", first*width)),
		Reach: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(out.Lo-delay*width, first*width), Hi: out.Hi - delay*width}
		},
		Retain: width,
	}
	b.Parallel(block.Item{Type: t, Width: width}, width, 1, block.MaxStreams, func(x block.Stream) block.Stream {
		return b.Apply(later, t, x)
	})
}

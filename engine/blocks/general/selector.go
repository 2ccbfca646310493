package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

var portIndex = &block.Range{Min: 0, Max: block.MaxStreams - 1}

var _ = block.Register(block.Family{
	Stock: "blocks.selector",
	Doc: `Joins one of its inputs to one of its outputs, while it is enabled. The other outputs give nothing.

The other inputs are dropped at the same rate, as far as they have items, and are never waited for. A flag on the en
port switches it, and a number or a pair on iindex or oindex picks a port.`,
	Differs:  "The indices may be set before the flowgraph starts.",
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{Name: "input_index", Type: kernel.I32, Range: portIndex, Get: "input_index", Set: "set_input_index", Doc: "The input to pass."},
		{Name: "output_index", Type: kernel.I32, Range: portIndex, Get: "output_index", Set: "set_output_index", Doc: "Where it goes."},
		enabled,
	},
	Example: block.Values{"input_index": block.Number(0), "output_index": block.Number(0)},
	Messages: block.Handlers{
		"en": block.Sets("enabled", "en"), "iindex": block.Sets("input_index", "iindex"), "oindex": block.Sets("output_index", "oindex"),
	},
	Companions: switched(block.Companion{
		ID: "blocks_selector", Label: "Selector", Category: block.Misc, HideMessages: "${showports}",
		Fields: []block.Field{
			{For: "input_index", Default: "0"}, {For: "output_index", Default: "0"},
			block.StreamCount("num_inputs", "Inputs"), block.StreamCount("num_outputs", "Outputs"),
		},
		Inputs: []block.Socket{{Count: "${num_inputs}"}}, Outputs: []block.Socket{{Count: "${num_outputs}"}},
	}, "True", "Hide", "Show"),
	Build: buildSelector,
})

// buildSelector counts its ticks in items of the chosen input.
func buildSelector(b *block.Builder) {
	w, at := b.Wiring(), b.At()
	from, to := chosenPort(b, "input_index", w.Inputs), chosenPort(b, "output_index", w.Outputs)
	by := b.Consumed(from) - b.Given(to)
	if !b.Bool("enabled") {
		to = noPort
	}
	consumed, given := make([]int64, w.Inputs), make([]int64, w.Outputs)
	for port := range consumed {
		consumed[port] = b.Consumed(port)
	}
	for port := range given {
		given[port] = b.Given(port)
	}
	// only counts each tick on one port, from where all have come to.
	only := func(moving int, counts []int64) func(int, int64) int64 {
		return func(port int, ticks int64) int64 {
			if port == moving {
				return counts[port] + ticks - at
			}
			return counts[port]
		}
	}
	pace := block.Varying(1, 1, only(from, consumed))
	pace.Gives = only(to, given)
	pace.Takes = func(port int, ticks int64) int64 { return consumed[port] + ticks - at }
	b.Pace(pace)
	b.MoveTags(func(tag block.Incoming) []block.Tag {
		if tag.Port != from || to == noPort {
			return nil
		}
		return []block.Tag{tag.To(to, tag.Offset-by)}
	})

	t, width := b.Element(b.Int("itemsize"))
	x := b.Inputs(t, width, 1, block.MaxStreams)
	b.Outputs(width, 1, block.MaxStreams, func(port, _ int) block.Stream {
		if port != to {
			return b.Apply(shift(noPort, 0, width), t, x...)
		}
		return b.Apply(shift(from, by, width), t, x...)
	})
}

// chosenPort returns an index, which must be that of a port once any are connected.
func chosenPort(b *block.Builder, name string, ports int) int {
	index := int(b.Int(name))
	if ports > 0 && index >= ports {
		b.Refuse("%s must be below the %d ports that are connected, got %d", name, ports, index)
		return 0
	}
	return index
}

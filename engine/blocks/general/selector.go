package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var portIndex = &family.Range{Min: 0, Max: family.MaxStreams - 1}

var _ = family.Register(family.Family{
	Stock: "blocks.selector",
	Doc: `Joins one of its inputs to one of its outputs, while it is enabled. The other outputs give nothing.

The other inputs are dropped at the same rate, as far as they have items, and are never waited for. A flag on the en
port switches it, and a number or a pair on iindex or oindex picks a port.`,
	Differs:  "The indices may be set before the flowgraph starts.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{Name: "input_index", Type: kernel.I32, Range: portIndex, Get: "input_index", Set: "set_input_index", Doc: "The input to pass."},
		{Name: "output_index", Type: kernel.I32, Range: portIndex, Get: "output_index", Set: "set_output_index", Doc: "Where it goes."},
		enabled,
	},
	Example: family.Values{"input_index": family.Number(0), "output_index": family.Number(0)},
	Messages: family.Handlers{
		"en": family.Sets("enabled", "en"), "iindex": family.Sets("input_index", "iindex"), "oindex": family.Sets("output_index", "oindex"),
	},
	Companions: switched(family.Companion{
		ID: "blocks_selector", Label: "Selector", Category: family.Misc, HideMessages: "${showports}",
		Fields: []family.Field{
			{For: "input_index", Default: "0"}, {For: "output_index", Default: "0"},
			family.StreamCount("num_inputs", "Inputs"), family.StreamCount("num_outputs", "Outputs"),
		},
		Inputs: []family.Socket{{Count: "${num_inputs}"}}, Outputs: []family.Socket{{Count: "${num_outputs}"}},
	}, "True", "Hide", "Show"),
	Build: buildSelector,
})

// buildSelector counts its ticks in items of the chosen input.
func buildSelector(b *family.Builder) {
	w, at := b.Wiring, b.Start.Ticks
	from, to := chosenPort(b, "input_index", w.Inputs), chosenPort(b, "output_index", w.Outputs)
	by := b.Start.Consumed(from) - b.Produced(to)
	if !b.Bool("enabled") {
		to = noPort
	}
	consumed, given := make([]int64, w.Inputs), make([]int64, w.Outputs)
	for port := range consumed {
		consumed[port] = b.Start.Consumed(port)
	}
	for port := range given {
		given[port] = b.Produced(port)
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
	pace := family.Varying(1, 1, only(from, consumed))
	pace.PerOutput = only(to, given)
	pace.Consumed = func(port int, ticks int64) int64 { return consumed[port] + ticks - at }
	b.Rate = pace
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		if tag.Port != from || to == noPort {
			return nil
		}
		return []family.Tag{tag.To(to, tag.Offset-by)}
	})

	t, width := b.Element(b.Int("itemsize"))
	x := b.Inputs(t, width, 1, family.MaxStreams)
	b.Outputs(width, 1, family.MaxStreams, func(port, _ int) family.Stream {
		if port != to {
			return b.Apply(shift(noPort, 0, width), t, x...)
		}
		return b.Apply(shift(from, by, width), t, x...)
	})
}

// chosenPort returns an index, which must be that of a port once any are connected.
func chosenPort(b *family.Builder, name string, ports int) int {
	index := int(b.Int(name))
	if ports > 0 && index >= ports {
		b.Refuse("%s must be below the %d ports that are connected, got %d", name, ports, index)
		return 0
	}
	return index
}

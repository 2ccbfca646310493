package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// enabled is the switch of copy and selector.
var enabled = family.Param{
	Name: "enabled", Type: family.Bool, Default: true, Hidden: true, Get: "enabled", Set: "set_enabled", SetArg: "enable",
	Doc: "Whether items pass.",
}

// switched adds that switch to a Companion block, with the field that shows its message ports.
func switched(c family.Companion, showPorts string, showLabels ...string) []family.Companion {
	flag := []string{"True", "False"}
	c.Fields = append(c.Fields,
		family.Field{ID: "enabled", Type: "bool", Default: "True", Options: flag, Labels: []string{"Yes", "No"}},
		family.Field{
			ID: "showports", Label: "Message Ports", Type: "bool", Default: showPorts, Hide: "part", Options: flag, Labels: showLabels,
		})
	c.After = []string{"set_enabled(${enabled})"}
	c.Callbacks = c.After
	return []family.Companion{c}
}

var _ = family.Register(family.Family{
	Stock: "blocks.copy",
	Doc: `Passes each stream as it is, or drops it while disabled. A flag on the en port switches it.

	y[n] = x[n]`,
	Differs:  "Tags are dropped with their items, and stay on those that pass. Stock misplaces all after it has been disabled.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params:   []family.Param{family.ItemSize, enabled},
	Messages: family.Handlers{"en": family.Sets("enabled", "en")},
	Companions: switched(family.Companion{
		ID: "blocks_copy", Label: "Copy", Category: family.Misc, HideMessages: "${not showports}",
	}, "False", "Show", "Hide"),
	Build: buildCopy,
})

// A copy's ticks are its input items.
func buildCopy(b *family.Builder) {
	produced, from, outputs := b.Produced(0), 0, b.Wiring.Outputs
	dropped := b.Start.Ticks - produced
	b.Rate = family.OneForOne()
	b.Rate.PerOutput = func(_ int, ticks int64) int64 { return ticks - dropped }
	if !b.Bool("enabled") {
		b.Rate.PerOutput, from, outputs = func(int, int64) int64 { return produced }, noPort, 0
	}
	b.MoveTags(func(tag family.Incoming) []family.Tag { return tag.ToAll(outputs, tag.Offset-dropped) })

	t, width := b.Element(b.Int("itemsize"))
	b.Parallel(family.Item{Type: t, Width: width}, width, 1, family.MaxStreams, func(x family.Stream) family.Stream {
		return b.Apply(shift(from, dropped, width), t, x)
	})
}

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

// A selector's ticks are the items of the chosen input.
func buildSelector(b *family.Builder) {
	w, at := b.Wiring, b.Start.Ticks
	from, to := chosenPort(b, "input_index", w.Inputs), chosenPort(b, "output_index", w.Outputs)
	by := b.Start.Consumed(from) - b.Produced(to)
	if !b.Bool("enabled") {
		to = noPort
	}
	consumed, produced := make([]int64, w.Inputs), make([]int64, w.Outputs)
	for port := range consumed {
		consumed[port] = b.Start.Consumed(port)
	}
	for port := range produced {
		produced[port] = b.Produced(port)
	}
	// only returns a count that starts from counts, and grows with the ticks on one port alone.
	only := func(moving int, counts []int64) func(int, int64) int64 {
		return func(port int, ticks int64) int64 {
			if port == moving {
				return counts[port] + ticks - at
			}
			return counts[port]
		}
	}
	b.Rate = family.Varying(1, 1, only(from, consumed))
	b.Rate.PerOutput = only(to, produced)
	b.Rate.Consumed = func(port int, ticks int64) int64 { return consumed[port] + ticks - at }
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

// chosenPort returns a port index. Once the block is connected, it refuses one that is out of range.
func chosenPort(b *family.Builder, name string, ports int) int {
	index := int(b.Int(name))
	if ports > 0 && index >= ports {
		b.Refuse("%s must be below the %d ports that are connected, got %d", name, ports, index)
		return 0
	}
	return index
}

package general

import "gocuda/engine/family"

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

// buildCopy counts its ticks in input items.
func buildCopy(b *family.Builder) {
	given, outputs := b.Produced(0), b.Wiring.Outputs
	dropped, pace, from := b.Start.Ticks-given, family.OneForOne(), 0
	pace.PerOutput = func(_ int, ticks int64) int64 { return ticks - dropped }
	if !b.Bool("enabled") {
		pace.PerOutput, from, outputs = func(int, int64) int64 { return given }, noPort, 0
	}
	b.Rate = pace
	b.MoveTags(func(tag family.Incoming) []family.Tag { return tag.ToAll(outputs, tag.Offset-dropped) })

	t, width := b.Element(b.Int("itemsize"))
	b.Parallel(family.Item{Type: t, Width: width}, width, 1, family.MaxStreams, func(x family.Stream) family.Stream {
		return b.Apply(shift(from, dropped, width), t, x)
	})
}

package general

import "gocuda/engine/family"

var _ = family.Register(family.Family{
	Stock:    "blocks.tag_gate",
	Doc:      `Passes items, and stops their tags: all of them, or those of a single key. Between twins it moves nothing.`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		renamed(family.ItemSize, "item_size"),
		{Name: "propagate_tags", Type: family.Bool, Default: false, Set: "set_propagation", Doc: "Lets every tag pass."},
		{
			Name: "single_key", Type: family.Text, Default: "", Hidden: true, Get: "single_key", Set: "set_single_key",
			Doc: "The only key that is stopped, unless it is empty.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_tag_gate", Label: "Tag Gate", Category: family.StreamTagTools,
		Fields:    []family.Field{{ID: "single_key", Type: "string", Default: `""`}},
		After:     []string{"set_single_key(${single_key})"},
		Callbacks: []string{"set_single_key(${single_key})"},
	}},
	Build: func(b *family.Builder) {
		open, key := b.Bool("propagate_tags"), b.Text("single_key")
		b.MoveTags(func(tag family.Incoming) []family.Tag {
			if open || key != "" && tag.Key != key {
				return []family.Tag{tag.To(0, tag.Offset)}
			}
			return nil
		})
		passItems(b, b.Int("item_size"))
	},
})

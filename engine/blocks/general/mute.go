package general

import (
	"gocuda/engine/block"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "blocks.mute",
	Doc: `Gives zeros in place of its input while muted. A flag or a pair on the set_mute port switches it.

	y[n] = 0 if mute, else x[n]`,
	Variants: block.Suffixes("cc ff ii ss"),
	Params: []block.Param{
		{Name: "mute", Type: block.Bool, Default: false, Get: "mute", Set: "set_mute", SetOptional: true, Doc: "Whether it is muted."},
	},
	Messages: block.Handlers{"set_mute": block.Sets("mute", "mute")},
	Companions: []block.Companion{{
		ID: "blocks_mute_xx", Label: "Mute", Category: block.LevelControllers,
		Fields: []block.Field{{ID: "mute", Type: "raw", Default: "False", Options: []string{"True", "False"}, Labels: []string{"Yes", "No"}}},
		Args:   map[string]string{"mute": "bool(${mute})"},
	}},
	Build: func(b *block.Builder) { b.Through(shape.Map(shape.Call(kernels.File("mute"), b.Arg("mute"))), 1) },
})

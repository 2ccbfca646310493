package general

import (
	"gocuda/engine/family"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.mute",
	Doc: `Gives zeros in place of its input while muted. A flag or a pair on the set_mute port switches it.

	y[n] = 0 if mute, else x[n]`,
	Variants: family.Suffixes("cc ff ii ss"),
	Params: []family.Param{
		{Name: "mute", Type: family.Bool, Default: false, Get: "mute", Set: "set_mute", SetOptional: true, Doc: "Whether it is muted."},
	},
	Messages: family.Handlers{"set_mute": family.Sets("mute", "mute")},
	Companions: []family.Companion{{
		ID: "blocks_mute_xx", Label: "Mute", Category: family.LevelControllers,
		Fields: []family.Field{{ID: "mute", Type: "raw", Default: "False", Options: []string{"True", "False"}, Labels: []string{"Yes", "No"}}},
		Args:   map[string]string{"mute": "bool(${mute})"},
	}},
	Build: func(b *family.Builder) { b.Through(shape.Map(shape.Call(kernels.File("mute"), b.Arg("mute"))), 1) },
})

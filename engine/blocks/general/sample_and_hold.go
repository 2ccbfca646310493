package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.sample_and_hold",
	Doc: `Repeats the latest sample whose control byte was not zero.

	y[n] = x[n] if ctrl[n] ≠ 0, else y[n − 1]

The output starts at 0. It is a parallel scan, however long a sample is held.`,
	Variants: family.Suffixes("ff ii ss bb"),
	Companions: []family.Companion{{
		ID: "blocks_sample_and_hold_xx", Label: "Sample and Hold", Category: family.LevelControllers,
		Inputs: []family.Socket{{}, {Label: "ctrl", Type: "byte"}},
	}},
	Build: func(b *family.Builder) {
		in := b.MixedInputs(2, 2, family.Item{Type: b.In, Width: 1}, family.Item{Type: kernel.U8, Width: 1})
		taken := b.Apply(shape.Map(shape.Call(kernels.File("sample_and_hold_take"))), kernel.U64, in...)
		latest := b.Apply(shape.Running(shape.Call(kernels.File("sample_and_hold_latest"))), kernel.U64, taken)
		b.Output(b.Apply(shape.Map(shape.Call(kernels.File("sample_and_hold"))), b.Out, latest), 1)
	},
})

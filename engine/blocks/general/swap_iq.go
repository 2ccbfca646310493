package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.swap_iq",
	Doc: `Exchanges the two parts of each sample, which mirrors the spectrum.

	y[n] = Im x[n] + j · Re x[n]

A sample of shorts or bytes is two items. A last item without its partner is dropped.`,
	Differs:  "It refuses an unknown datatype, or a datasize that does not match it. Stock then leaves output unwritten, or overruns its buffers.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		{Name: "datatype", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 3}, Doc: "1 for complex floats, 2 for shorts, 3 for bytes."},
		{Name: "datasize", Type: kernel.I32, Doc: "Bytes in each item: 8, 2 or 1, to match datatype."},
	},
	Example: family.Values{"datatype": family.Number(2), "datasize": family.Number(2)},
	Companions: []family.Companion{{
		ID: "blocks_swapiq", Label: "Swap IQ", Category: family.IQCorrection, Twin: "swap_iq",
		Fields: []family.Field{{ID: "datatype", Label: "Input Type", Type: "enum", Options: []string{"complex", "short", "byte"}, Hide: "part"}},
		Args: map[string]string{
			"datatype": "${dict(complex=1, short=2, byte=3)[datatype]}", "datasize": "${dict(complex=8, short=2, byte=1)[datatype]}",
		},
		Inputs: []family.Socket{{Type: "${datatype}"}}, Outputs: []family.Socket{{Type: "${datatype}"}},
	}},
	Build: func(b *family.Builder) {
		t := []kernel.Type{kernel.CF32, kernel.I16, kernel.U8}[b.Int("datatype")-1]
		if b.Int("datasize") != t.Size {
			b.Refuse("datasize must be %d for this datatype, got %d", t.Size, b.Int("datasize"))
		}
		var swap kernel.Shape = shape.Map(shape.Call(kernels.File("swap_iq")))
		if t.Integer() {
			b.Rate.Multiple = 2
			swap = shape.Reshape{Func: shape.Call(kernels.File("swap_iq_partner")), In: 2, Out: 2}
		}
		b.Output(b.Apply(swap, t, b.Input(t, 1)), 1)
	},
})

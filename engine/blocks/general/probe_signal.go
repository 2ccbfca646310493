package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const probeCost = "Nothing comes down from the device until level() is called."

var _ = family.Register(family.Family{
	Stock:    "blocks.probe_signal",
	Doc:      "Keeps the latest item. " + probeCost,
	Variants: family.Suffixes("c f i s b"),
	Params: []family.Param{
		{Name: "level", Type: family.In, Default: 0, Hidden: true, Get: "level", Moves: true, Doc: "The latest item, or zero."},
	},
	Companions: []family.Companion{{ID: "blocks_probe_signal_x", Label: "Probe Signal", Category: family.MeasurementTools, Sink: true}},
	Build:      func(b *family.Builder) { probe(b, 1) },
})

var _ = family.Register(family.Family{
	Stock:    "blocks.probe_signal",
	Doc:      "Keeps the latest vector. " + probeCost,
	Variants: family.Suffixes("vc vf vi vs vb"),
	Params: []family.Param{
		{Name: "size", Type: kernel.I64, Range: family.Vlen.Range, Doc: family.Vlen.Doc},
		{
			Name: "level", Type: family.In, Length: family.Vlen.Range, Default: []float64{}, Hidden: true, Get: "level", Moves: true,
			Doc: "The latest vector, or zeros.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_probe_signal_vx", Label: "Probe Signal Vector", Category: family.MeasurementTools, Sink: true,
		Fields: []family.Field{{For: "vlen"}}, Args: map[string]string{"size": "${vlen}"},
	}},
	Build: func(b *family.Builder) { probe(b, b.Int("size")) },
})

func probe(b *family.Builder, width int64) {
	t := b.In
	latest := b.Apply(shape.Last{Width: width}, kernel.U8, b.Input(t, width))
	b.Keep(latest, 1)
	b.Gauge("level", latest, func(state []byte) family.Value {
		if len(state) == 0 {
			state = make([]byte, width*t.Size)
		}
		return family.Value{Type: t, Data: state}
	})
}

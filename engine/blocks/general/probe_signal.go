package general

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const probeCost = "Nothing comes down from the device until level() is called."

var _ = block.Register(block.Family{
	Stock:    "blocks.probe_signal",
	Doc:      "Keeps the latest item. " + probeCost,
	Variants: block.Suffixes("c f i s b"),
	Params: []block.Param{
		{Name: "level", Type: block.In, Default: 0, Hidden: true, Get: "level", Moves: true, Doc: "The latest item, or zero."},
	},
	Companions: []block.Companion{{ID: "blocks_probe_signal_x", Label: "Probe Signal", Category: block.MeasurementTools, Sink: true}},
	Build:      func(b *block.Builder) { probe(b, 1) },
})

var _ = block.Register(block.Family{
	Stock:    "blocks.probe_signal",
	Doc:      "Keeps the latest vector. " + probeCost,
	Variants: block.Suffixes("vc vf vi vs vb"),
	Params: []block.Param{
		{Name: "size", Type: kernel.I64, Range: block.Vlen.Range, Doc: block.Vlen.Doc},
		{
			Name: "level", Type: block.In, Length: block.Vlen.Range, Default: []float64{}, Hidden: true, Get: "level", Moves: true,
			Doc: "The latest vector, or zeros.",
		},
	},
	Companions: []block.Companion{{
		ID: "blocks_probe_signal_vx", Label: "Probe Signal Vector", Category: block.MeasurementTools, Sink: true,
		Fields: []block.Field{{For: "vlen"}}, Args: map[string]string{"size": "${vlen}"},
	}},
	Build: func(b *block.Builder) { probe(b, b.Int("size")) },
})

func probe(b *block.Builder, width int64) {
	t := b.In
	latest := b.Apply(shape.Last{Width: width}, kernel.U8, b.Input(t, width))
	b.Keep(latest, 1)
	b.Gauge("level", latest, func(state []byte) block.Value {
		if len(state) == 0 {
			return block.Value{Numbers: make([]complex128, width)}
		}
		return block.Value{Numbers: t.Decode(state)}
	})
}

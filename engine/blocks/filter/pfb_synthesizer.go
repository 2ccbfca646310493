package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "filter.pfb_synthesizer",
	Doc: `Joins channels into one band.

	y[n · numchans + i] = Σ taps[k · numchans + i] · Σ xc[n − k] · exp(2πj · c · i / numchans)

Input k is channel c = channel_map()[k]. With twox there are twice as many channels, each half as wide as its input's
sample rate. New taps start from silence.`,
	Differs:  "After stop(), a run starts from silence too; stock goes on from the end of the last. " + shortMap,
	Variants: family.Suffixes("ccf"),
	Inherits: family.Interpolator,
	Params: []family.Param{
		{Name: "numchans", Type: kernel.I64, Range: numchans.Range, Doc: "Outputs for each input item, and the most inputs."},
		prototype,
		{Name: "twox", Type: family.Bool, Default: false, Doc: "Whether the inputs are oversampled by 2."},
		channelMap,
	},
	Base: "banks.Synthesizer", Methods: bankMethods,
	Companions: []family.Companion{{
		ID: "pfb_synthesizer_ccf", Label: "Polyphase Synthesizer", Category: family.Channelizers,
		Fields: []family.Field{
			{For: "numchans", Label: "Channels", Default: "2"}, {For: "twox", Label: "2x Sample Rate"},
			family.StreamCount("connections", "Connections"), delayField, mapField, family.BusField("bus_structure_sink"),
		},
		After: append(mapCall, delayCall...), Callbacks: mapCall, Imports: []string{"from gnuradio.filter import firdes"},
		Inputs: []family.Socket{{Count: "${connections}"}},
	}},
	Build: buildSynthesizer,
})

func buildSynthesizer(b *family.Builder) {
	width, size := b.Int("numchans"), b.Int("numchans")
	if b.Bool("twox") {
		if size *= 2; width%2 != 0 {
			b.Refuse("numchans must be even with twox, got %d", width)
		}
	}
	b.Rate = family.Ratio(1, width)
	x := interleaved(b, 1, width)

	ways, sources := int64(max(b.Wiring.Inputs, 1)), make([]complex128, size)
	for port, c := range mapped(b, size)[:ways] {
		sources[c] = complex(float64(port+1), 0)
	}
	x = b.Apply(shape.Indexed{
		Func:      shape.Call(kernels.File("pfb_spread"), kernel.Const(ways), kernel.Const(size), kernel.Table("sources", kernel.I32, sources)),
		Footprint: shape.Rowwise(ways, size),
	}, b.Out, x)
	x = b.Apply(shape.FFT{Size: size}, b.Out, x)

	row, depth := b.Start.Ticks/width, kernel.CeilDiv(int64(b.Value("taps").Len()), width)
	padded := make([]complex128, depth*width)
	copy(padded, b.List("taps"))
	horizon := family.Carry(b, "horizon", func(last int64) int64 {
		if row == 0 {
			return shape.NoHorizon
		} else if b.Changed("taps") {
			return row
		}
		return last
	})
	b.Output(b.Apply(shape.Indexed{
		Func: shape.Call(kernels.File("pfb_synthesizer"), kernel.Const(width), kernel.Const(size), kernel.Integer("earlier", b.EarlierRuns/width),
			kernel.Integer("horizon", horizon), kernel.Integer("depth", depth), kernel.Table("taps", b.Tap, padded)),
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			rows := out.Rows(width)
			return kernel.Span{Lo: max(rows.Lo-(depth-1), horizon), Hi: rows.Hi}.Times(size)
		},
		Reads: depth,
	}, b.Out, x), 1)
}

package filter

import (
	"math"
	"math/big"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const oversampling = "Outputs for each item of an input: numchans / i, for a whole i."

var _ = family.Register(family.Family{
	Stock: "filter.pfb_channelizer",
	Doc: `Splits a band into equal channels. Its inputs are the band x, as stream_to_streams deals it out.

	yc[n] = Σ taps[k] · x[m − k] · exp(−2πj · c · (m − k + i + 1) / numchans),  m = (n + 1) · i − 1

Here i = numchans / oversample_rate. Output k gives channel c = channel_map()[k]. With fewer outputs than inputs it
needs set_tag_propagation_policy(gr.TPP_DONT), as in stock. It is fastest if numchans has no prime factor above 7.`,
	Differs:  "When it oversamples it keeps the stream's last items, which stock can drop. " + longerTaps + " " + shortMap,
	Variants: family.Suffixes("ccf"),
	Params: []family.Param{
		numchans, prototype, {Name: "oversample_rate", Type: kernel.F32, Range: family.Finite, Doc: oversampling}, channelMap,
	},
	Base: "banks.Channelizer", Methods: bankMethods,
	Example: family.Values{"numchans": family.Number(132), "oversample_rate": family.Number(2)},
	Build:   buildChannelizer,
})

func buildChannelizer(b *family.Builder) {
	size, rate := b.Int("numchans"), b.Float("oversample_rate")
	ratio := float64(float32(float64(size) / rate))
	stride := int64(math.Round(ratio))
	// The tolerance is stock's, or the error from rounding the rate to a float32 if that is larger.
	if !(stride >= 1 && stride <= size && math.Abs(ratio-float64(stride)) <= max(1e-5, ratio*0x1p-23)) {
		b.Refuse("oversample_rate must be %[1]d / i for a whole i from 1 to %[1]d, got %g", size, float32(rate))
		return
	}
	reduced := big.NewRat(stride, size)
	b.Rate = family.Ratio(reduced.Num().Int64(), reduced.Denom().Int64())
	b.Tags.Policy = family.OneToOne

	chosen := mapped(b, size)[:max(b.Wiring.Outputs, 1)]
	bank := family.Carry(b, "bank", func(last shape.Channels) shape.Channels {
		next := shape.Channels{Size: size, Stride: stride, Taps: b.List("taps"), Chosen: chosen, Memory: memory}
		if next.Horizon = shape.NoHorizon; b.Start.Ticks > 0 {
			next.Horizon = max(last.Horizon, (b.Start.Ticks+1)*stride-max(memory, last.Span()))
		}
		return next
	})
	b.History = bank.Span()/size + 1
	rows := b.Apply(bank, b.Out, interleaved(b, size, size))
	b.Outputs(1, 1, int(size), func(port, ports int) family.Stream {
		return b.Apply(shape.Deinterleave{Index: int64(port), Ways: int64(ports), Run: 1}, b.Out, rows)
	})
}

var _ = family.Register(family.Family{
	Stock: "filter.pfb.channelizer",
	Doc: `Splits one stream into equal channels.

	stream_to_streams → pfb_channelizer_ccf`,
	Variants: family.Suffixes("ccf"),
	Params: []family.Param{
		numchans, optionalTaps, {Name: "oversample_rate", Type: kernel.F64, Default: 1, Doc: oversampling}, atten,
	},
	Methods: append([]string{"taps()", "set_channel_map(newmap)"}, wrapperMethods...),
	Companions: []family.Companion{{
		ID: "pfb_channelizer_ccf", Label: "Polyphase Channelizer", Category: family.Channelizers,
		Fields: []family.Field{
			{For: "numchans", ID: "nchans", Label: "Channels", Default: "1", Hide: "part"}, optionalTapsField,
			{For: "oversample_rate", ID: "osr", Label: "Oversampling Ratio"}, attenField, delayField, mapField,
			family.BusField("bus_structure_source"),
		},
		After: append(mapCall, delayCall...), Callbacks: mapCall, Imports: pfbImports,
		Outputs: []family.Socket{{Count: "${nchans}"}},
	}},
})

package filter

import (
	"math"
	"math/cmplx"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	decim   = family.Param{Name: "decim", Type: kernel.I64, Range: numchans.Range, Doc: "The number of channels, and so the decimation."}
	channel = family.Param{
		Name: "channel", Type: kernel.I64, Range: &family.Range{Min: 0, Max: math.MaxUint32}, Set: "set_channel",
		Doc: "The channel to keep, modulo decim.",
	}
)

// ignored returns a flag that only selects an algorithm in stock.
func ignored(name string) family.Param {
	return family.Param{Name: name, Type: family.Bool, Default: true, Doc: "Accepted as in stock. It changes no sample."}
}

var _ = family.Register(family.Family{
	Stock: "filter.pfb_decimator",
	Doc: `Keeps one channel of a band. Its inputs are the band x, as stream_to_streams deals it out.

	y[n] = Σ taps[k] · exp(2πj · channel · k / decim) · x[(n + 1) · decim − 1 − k]`,
	Differs: "A tag stays on its item; stock divides its offset by decim once more. It keeps the stream's tail, and " +
		"set_channel works without the FFT rotator too. " + longerTaps,
	Variants: family.Suffixes("ccf"),
	Params:   []family.Param{decim, prototype, channel, ignored("use_fft_rotator"), ignored("use_fft_filters")},
	Base:     "banks.Decimator", Methods: bankMethods,
	Build: func(b *family.Builder) {
		size := b.Int("decim")
		f := withTaps(b, shape.FIR{Decimation: size, Advance: size - 1})
		// The taps are complex for channel 0 too, so that a change of channel compiles nothing.
		f.Tap, f.Taps = kernel.CF32, nil
		for k, tap := range b.List("taps") {
			f.Taps = append(f.Taps, tap*cmplx.Rect(1, 2*math.Pi*float64(int64(k)*b.Int("channel")%size)/float64(size)))
		}
		if !b.Bool("use_fft_filters") {
			b.History = kernel.CeilDiv(f.Depth(), size)
		}
		b.Output(b.Apply(f, b.Out, interleaved(b, size, size)), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "filter.pfb.decimator",
	Doc: `Keeps one channel of a stream.

	stream_to_streams → pfb_decimator_ccf`,
	Variants: family.Suffixes("ccf"),
	Params: []family.Param{
		decim, optionalTaps, {Name: "channel", Type: kernel.I64, Default: 0, Set: "set_channel", SetArg: "chan", Doc: channel.Doc},
		atten, ignored("use_fft_rotators"), ignored("use_fft_filters"),
	},
	Methods: wrapperMethods,
	Companions: []family.Companion{{
		ID: "pfb_decimator_ccf", Label: "Polyphase Decimator", Category: family.Channelizers,
		Fields: []family.Field{
			{For: "decim", Label: "Decimation"}, optionalTapsField, attenField, delayField,
			{For: "use_fft_rotators", ID: "fft_rot", Label: "Use FFT Rotator", Hide: "part"},
			{For: "use_fft_filters", ID: "fft_filts", Label: "Use FFT Filters", Hide: "part"},
		},
		After: delayCall, Imports: pfbImports,
	}},
})

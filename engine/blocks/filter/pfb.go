package filter

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// What the polyphase filter banks share.
var (
	prototype = family.Param{
		Name: "taps", Type: family.Tap, Length: taps.Length, Set: "set_taps", Doc: "The prototype filter, at the highest rate.",
	}
	numchans = family.Param{
		Name: "numchans", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxStreams}, Doc: "The number of channels.",
	}
	channelMap = family.Param{
		Name: "map", Type: kernel.I32, Length: &family.Range{Min: 0, Max: 2 * family.MaxStreams}, Default: []float64{}, Hidden: true,
		Get: "channel_map", Set: "set_channel_map", Doc: "The channel of each stream.",
	}
	bankMethods = []string{"taps()", "print_taps()"}

	mapField = family.Field{ID: "ch_map", Label: "Channel Map", Type: "int_vector", Default: "[]"}
	mapCall  = []string{"set_channel_map(${ch_map})"}
	// pfbImports are those of stock's GRC blocks.
	pfbImports = []string{"from gnuradio.filter import firdes, pfb"}
)

const shortMap = "Streams beyond the end of a short channel map keep the channels that they had."

// The wrappers in stock's filter.pfb design their filter if they are given none.
var (
	optionalTaps = family.Param{
		Name: "taps", Type: family.Tap, Length: taps.Length, Default: "None", Set: "set_taps",
		Doc: "The prototype filter. Without one, stock's create_taps designs it.",
	}
	atten = family.Param{Name: "atten", Type: kernel.F64, Default: 100, Doc: "That design's stopband attenuation in dB."}

	optionalTapsField = family.Field{For: "taps", Default: "[]"}
	attenField        = family.Field{For: "atten", Label: "Attenuation"}
	wrapperMethods    = []string{"declare_sample_delay(delay)", "create_taps(...)"}
)

// mapped returns the channel of each stream, for a bank of size channels. Setting an empty map changes nothing.
func mapped(b *family.Builder, size int64) []int64 {
	return family.Carry(b, "map", func(last []int64) []int64 {
		channels, entries := slices.Clone(last), b.List("map")
		if b.Initial() {
			channels, entries = make([]int64, size), make([]complex128, size)
			for c := range entries {
				entries[c] = complex(float64(c), 0)
			}
		} else if len(entries) == 0 {
			entries = b.Previous("map")
		}
		for stream, number := range entries {
			if c := int64(real(number)); c < 0 || c >= size {
				b.Refuse("map[%d] must be a channel from 0 to %d, got %d", stream, size-1, c)
			} else if stream < len(channels) {
				channels[stream] = c
			}
		}
		b.Amend("map", entries)
		return channels
	})
}

// interleaved declares between least and most inputs, and returns them interleaved into one stream.
func interleaved(b *family.Builder, least, most int64) family.Stream {
	return b.Apply(shape.Interleave{Run: 1}, b.In, b.Inputs(b.In, 1, int(least), int(most))...)
}

package channels

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "channels.channel_model",
	Doc: `Adds a clock offset, multipath, a frequency offset and Gaussian noise.

	mmse_resampler_cc → fir_filter_ccc → rotator_cc → + noise_source_c`,
	Differs:  "The noise has stock's power, but is drawn afresh for each sample, and not from a pool. The phase does not drift.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		{Name: "noise_voltage", Type: kernel.F64, Default: 0.0, Get: "noise_voltage", Set: "set_noise_voltage", Doc: "The noise's RMS."},
		{
			Name: "frequency_offset", Type: kernel.F64, Default: 0.0, Get: "frequency_offset", Set: "set_frequency_offset",
			Doc: "In cycles a sample.",
		},
		{Name: "epsilon", Type: kernel.F64, Default: 1.0, Get: "timing_offset", Set: "set_timing_offset", Doc: "Inputs for each output."},
		{
			Name: "taps", Type: kernel.CF32, Length: &family.Range{Min: 0, Max: family.MaxTaps}, Default: []float64{1}, Get: "taps",
			Set: "set_taps", Doc: "The impulse response.",
		},
		{Name: "noise_seed", Type: kernel.I64, Default: 0, Doc: "Picks the noise."},
		{Name: "block_tags", Type: family.Bool, Default: false, Doc: "Drops the tags."},
	},
	Companions: []family.Companion{{
		ID: "channels_channel_model", Label: "Channel Model", Category: family.ChannelModels,
		Fields: []family.Field{
			{For: "frequency_offset", ID: "freq_offset"}, {For: "taps", Default: "1.0"}, {For: "noise_seed", ID: "seed", Label: "Seed"},
			{For: "block_tags", Label: "Block Tag Propagation", Hide: "part"},
		},
	}},
})

package channels

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

const channelDiffers = "The noise has stock's power, but is drawn afresh for each sample, and not from a pool. The phase does not drift."

// What both static channels take.
var (
	noiseVoltage = family.Param{
		Name: "noise_voltage", Type: kernel.F64, Default: 0.0, Get: "noise_voltage", Set: "set_noise_voltage", Doc: "The noise's RMS.",
	}
	epsilon = family.Param{
		Name: "epsilon", Type: kernel.F64, Default: 1.0, Get: "timing_offset", Set: "set_timing_offset", Doc: "Inputs for each output.",
	}
	channelTaps = family.Param{
		Name: "taps", Type: kernel.CF32, Length: &family.Range{Min: 0, Max: family.MaxTaps}, Default: []float64{1}, Get: "taps",
		Set: "set_taps", Doc: "The impulse response.",
	}
	noiseSeed = family.Param{Name: "noise_seed", Type: kernel.I64, Default: 0, Doc: "Picks the noise."}

	channelFields = []family.Field{
		{For: "taps", Default: "1.0"}, {For: "noise_seed", ID: "seed", Label: "Seed"},
		{For: "block_tags", Label: "Block Tag Propagation", Hide: "part"},
	}
)

var _ = family.Register(family.Family{
	Stock: "channels.channel_model",
	Doc: `Adds a clock offset, multipath, a frequency offset and Gaussian noise.

	mmse_resampler_cc → fir_filter_ccc → rotator_cc → + noise_source_c`,
	Differs:  channelDiffers,
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		noiseVoltage,
		{
			Name: "frequency_offset", Type: kernel.F64, Default: 0.0, Get: "frequency_offset", Set: "set_frequency_offset",
			Doc: "In cycles a sample.",
		},
		epsilon, channelTaps, noiseSeed, {Name: "block_tags", Type: family.Bool, Default: false, Doc: "Drops the tags."},
	},
	Companions: []family.Companion{{
		ID: "channels_channel_model", Label: "Channel Model", Category: family.ChannelModels,
		Fields: append([]family.Field{{For: "frequency_offset", ID: "freq_offset"}}, channelFields...),
	}},
})

var _ = family.Register(family.Family{
	Stock: "channels.channel_model2",
	Doc: `Is a channel_model whose frequency offset and clock offset are streams.

	mmse_resampler_cc → fir_filter_ccc → * vco_c → + noise_source_c

Input 1 gives cycles a sample, for each output. Input 2 gives inputs for each output, at each item of input 0, and so
overrides epsilon.`,
	Differs:  channelDiffers + " Input 2 counts as at least 1/8.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		noiseVoltage, epsilon, channelTaps, noiseSeed,
		{Name: "block_tags", Type: family.Bool, Default: false, Doc: "Drops the tags of inputs 0 and 2."},
	},
	Companions: []family.Companion{{
		ID: "channels_channel_model2", Label: "Channel Model 2", Category: family.ChannelModels, Fields: channelFields,
		Inputs:  []family.Socket{{}, {Label: "freq", Type: "float"}, {Label: "time", Type: "float"}},
		Imports: []string{"from gnuradio.filter import firdes"},
	}},
})

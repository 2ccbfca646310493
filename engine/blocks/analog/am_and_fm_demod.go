package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var (
	channelRate = family.Param{Name: "channel_rate", Type: kernel.F64, Doc: "The input's sample rate."}
	audioDecim  = family.Param{Name: "audio_decim", Type: kernel.I64, Doc: "Inputs for each audio sample."}
	audioPass   = family.Param{Name: "audio_pass", Type: kernel.F64, Doc: "The highest frequency that the audio filter passes."}
	audioStop   = family.Param{Name: "audio_stop", Type: kernel.F64, Doc: "The frequency from which it is 60 dB down."}

	channelRateField = family.Field{For: "channel_rate", ID: "chan_rate"}
)

var _ = family.Register(family.Family{
	Stock: "analog.am_demod",
	Doc: `Demodulates AM whose carrier has an amplitude of 1. Full modulation gives ±0.5.

	complex_to_mag → add_const_ff(−1) → fir_filter_fff`,
	Variants: family.Suffixes("cf"),
	Params:   []family.Param{channelRate, audioDecim, audioPass, audioStop},
	Companions: []family.Companion{{
		ID: "analog_am_demod_cf", Label: "AM Demod", Category: family.Modulators,
		Fields:  []family.Field{channelRateField, {For: "audio_pass", Default: "5000"}, {For: "audio_stop", Default: "5500"}},
		Asserts: []string{"${0 < audio_pass < audio_stop}"},
	}},
})

var _ = family.Register(family.Family{
	Stock: "analog.fm_demod",
	Doc: `Demodulates FM of any deviation.

	quadrature_demod_cf → fm_deemph → fir_filter_fff`,
	Variants: family.Suffixes("cf"),
	Params: []family.Param{
		channelRate, audioDecim,
		{Name: "deviation", Type: kernel.F64, Doc: "The deviation that gives ±gain, in hertz."},
		audioPass, audioStop,
		{Name: "gain", Type: kernel.F64, Default: 1.0, Doc: "The audio filter's gain."},
		{Name: "tau", Type: kernel.F64, Default: 75e-6, Doc: "The de-emphasis in seconds; 0 or None leaves it out."},
	},
	Companions: []family.Companion{{
		ID: "analog_fm_demod_cf", Label: "FM Demod", Category: family.Modulators,
		Fields: []family.Field{
			channelRateField, {For: "deviation", Default: "75000"},
			{For: "audio_pass", Default: "15000"}, {For: "audio_stop", Default: "16000"},
		},
	}},
})

var (
	_ = emission("10k0a3e", "Is am_demod_cf for a broadcast channel of 10 kHz, with audio up to 5 kHz.")
	_ = emission("20k0f3e", "Is fm_demod_cf for a deviation of 5 kHz, with audio up to 3 kHz.")
	_ = emission("200kf3e", "Is fm_demod_cf for a deviation of 75 kHz, with audio up to 15 kHz.")
)

// emission declares a demodulator that is named after an ITU emission designator.
func emission(designator, doc string) *family.Family {
	return family.Register(family.Family{
		Stock: "analog.demod_" + designator, Doc: doc, Variants: family.Suffixes("cf"), Params: []family.Param{channelRate, audioDecim},
	})
}

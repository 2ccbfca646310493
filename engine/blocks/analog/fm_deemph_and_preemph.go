package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var (
	fs  = family.Param{Name: "fs", Type: kernel.F64, Doc: "The sample rate."}
	tau = family.Param{
		Name: "tau", Type: kernel.F64, Default: 75e-6, Doc: "The time constant in seconds: 75 µs in the Americas, 50 µs in Europe.",
	}
	fh = family.Param{
		Name: "fh", Type: kernel.F64, Default: -1.0,
		Doc: "The frequency at which the pre-emphasis levels off. Outside the band, it is 92.5% of the band's edge.",
	}
	fhField = family.Field{For: "fh", Label: "High Corner"}
)

var _ = family.Register(family.Family{
	Stock: "analog.fm_deemph",
	Doc: `Undoes a broadcaster's pre-emphasis. It is an iir_filter_ffd, by the bilinear transform.

	H(s) = 1 / (1 + s · tau)`,
	Variants: family.Only(kernel.F32, kernel.F32),
	Params:   []family.Param{fs, tau},
	Companions: []family.Companion{{
		ID: "analog_fm_deemph", Label: "FM Deemphasis", Category: family.Modulators,
		Fields: []family.Field{family.SampleRate("fs")},
	}},
})

var _ = family.Register(family.Family{
	Stock: "analog.fm_preemph",
	Doc: `Lifts the treble before transmission. It is an iir_filter_ffd, by the bilinear transform.

	H(s) = (1 + s · tau) / (1 + s / (2π · fh))`,
	Variants: family.Only(kernel.F32, kernel.F32),
	Params:   []family.Param{fs, tau, fh},
	Companions: []family.Companion{{
		ID: "analog_fm_preemph", Label: "FM Preemphasis", Category: family.Modulators,
		Fields: []family.Field{family.SampleRate("fs"), fhField},
	}},
})

package filter

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	rate = family.Param{
		Name: "rate", Type: kernel.F32, Range: &family.Range{Min: 0x1p-20, Max: 0x1p16}, Set: "set_rate", Doc: "Outputs for each input.",
	}
	filterSize = family.Param{
		Name: "filter_size", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1 << 16}, Default: 32,
		Doc: "The number of filters, and so of phases to an input.",
	}
)

var _ = family.Register(family.Family{
	Stock: "filter.pfb_arb_resampler",
	Doc: `Resamples by any rate, with a bank of filters between which it interpolates linearly.

	y[n] = Σ h(t − m · filter_size) · x[m],  t = t0 + n · filter_size / rate

Here h joins the taps by straight lines, and t0 is half their number, modulo filter_size.`,
	Differs:  everyOutput + " The rate lies between 2^-20 and 2^16. " + longerTaps,
	Variants: family.Suffixes("ccc ccf fff"),
	Params: []family.Param{
		rate, prototype, filterSize,
		{
			Name: "ph", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true, Get: "phase", Set: "set_phase", Moves: true,
			Doc: "The next output's filter, in radians from 0 up to 2π.",
		},
	},
	Base: "banks.Resampler",
	Methods: append([]string{
		"taps_per_filter()", "interpolation_rate()", "decimation_rate()", "fractional_rate()", "group_delay()", "phase_offset(freq, fs)",
	}, bankMethods...),
	Build: buildArbResampler,
})

func buildArbResampler(b *family.Builder) {
	phases, taps := b.Int("filter_size"), b.List("taps")
	slopes := make([]complex128, len(taps))
	for k := 1; k < len(taps); k++ {
		slopes[k-1] = taps[k] - taps[k-1]
	}
	if ph := b.Float("ph"); ph < 0 || ph >= 2*math.Pi {
		b.Refuse("ph must be at least 0 and below 2π, got %g", float32(ph))
		return
	}
	// Stock takes the step and the phase in single precision, and both decide which filter comes next.
	step, radians := float32(phases)/float32(b.Float("rate")), float32(2*math.Pi/float64(phases))
	f := family.Carry(b, "resampler", func(last shape.Fractional) shape.Fractional {
		next := shape.Fractional{
			Sweep: sweep(b, last.Sweep, phases, float64(step)), Phases: phases, Taps: taps, Slopes: slopes, Tap: b.Tap, Memory: memory,
		}
		switch whole := &next.Start.Whole; {
		case b.Initial():
			*whole = int64(len(taps)/2) % phases
		case b.Changed("ph"):
			*whole += min(int64(float32(b.Float("ph"))/radians), phases-1) - *whole%phases
		}
		if next.Horizon = shape.NoHorizon; b.Start.Ticks > 0 {
			next.Horizon = max(last.Horizon, next.Newest(b.Start.Ticks)-max(memory, last.Depth()-1))
		}
		return next
	})
	b.Report("ph", float64(float32(f.Start.Whole%phases)*radians))
	b.History = f.Depth()
	resample(b, b.Input(b.In, 1), f, b.Float("rate"), 1)
}

var _ = family.Register(family.Family{
	Stock:    "filter.pfb.arb_resampler",
	Doc:      "Is a pfb_arb_resampler that can design its filter.",
	Variants: family.Suffixes("ccf fff ccc"),
	Params:   []family.Param{rate, optionalTaps, {Name: "flt_size", Type: kernel.I64, Default: 32, Doc: filterSize.Doc}, atten},
	Methods:  wrapperMethods,
	Companions: []family.Companion{{
		ID: "pfb_arb_resampler_xxx", Label: "Polyphase Arbitrary Resampler", Category: family.Resamplers,
		Fields: []family.Field{
			{For: "rate", ID: "rrate", Label: "Resampling Rate"}, optionalTapsField,
			{For: "flt_size", ID: "nfilts", Label: "Filters"}, attenField, delayField,
		},
		After: delayCall, Imports: pfbImports,
	}},
})

package channels

import (
	"math"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	fadingDoc = `

A gain has unit power. Each of its two parts is a sum of N sinusoids, whose angles of arrival sweep to and fro. Its envelope
is Rayleigh's, or with LOS Rice's. For every seed the scattered parts are uncorrelated, and have the autocorrelation
J0(2π · fDTs · lag) up to a lag of about N / (4 · fDTs).`

	fadingDiffers = "Stock gives both parts the same Doppler shifts, which correlates them. So a seed gives other fades here. " +
		"The angles sweep at the mean pace of stock's random walk, and step() keeps its sign. " +
		"Slow fading goes on where stock's phases stall in float32."
)

func fadingParams(seed kernel.Type) []family.Param {
	return []family.Param{
		{Name: "N", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 1024}, Doc: "Sinusoids in each part of a gain."},
		{
			Name: "fDTs", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e3}, Get: "fDTs", Set: "set_fDTs",
			Doc: "The greatest Doppler shift, in cycles a sample. Setting it sets the step too.",
		},
		{Name: "LOS", Type: family.Bool, Doc: "Whether there is a line of sight."},
		{
			Name: "K", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e30}, Get: "K", Set: "set_K",
			Doc: "The power of the line of sight over that of the rest.",
		},
		{Name: "seed", Type: seed, Doc: "Picks the fades."},
		{
			Name: "step", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true, Get: "step", Set: "set_step",
			Doc: "Twice the radians a sample by which the sweep moves.",
		},
	}
}

func withDefaults(params []family.Param, defaults map[string]any) []family.Param {
	for i, p := range params {
		if value, ok := defaults[p.Name]; ok {
			params[i].Default = value
		}
	}
	return params
}

func fadingCompanion(id, label string, more ...family.Field) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.ChannelModels,
		Fields: append(more,
			family.Field{For: "N", Label: "Sinusoids", Default: "8"},
			family.Field{For: "fDTs", Label: "Max Doppler (fD*Ts)", Default: "10.0/samp_rate"},
			family.Field{For: "LOS", Default: "False", Options: []string{"False", "True"}, Labels: []string{"Rayleigh", "Rice"}},
			family.Field{For: "K", Label: "Rice Factor (K)", Default: "4.0"},
			family.Field{For: "seed", Default: "0"}),
	}}
}

var _ = family.Register(family.Family{
	Stock: "channels.fading_model",
	Doc: `Fades a stream alike at all frequencies.

	y[n] = gain[n] · x[n]` + fadingDoc,
	Differs:    fadingDiffers,
	Variants:   family.Only(kernel.CF32, kernel.CF32),
	Params:     withDefaults(fadingParams(kernel.I64), map[string]any{"fDTs": float64(float32(0.01)), "LOS": true, "K": 4, "seed": 0}),
	Companions: fadingCompanion("channels_fading_model", "Fading Model"),
	Build:      func(b *family.Builder) { applyFading(b, 1, 0, nil) },
})

var profileLength = &family.Range{Min: 1, Max: 256}

var _ = family.Register(family.Family{
	Stock: "channels.selective_fading_model",
	Doc: `Adds up several paths, each with its own delay and its own fades. Only the first may have a line of sight.

	y[n] = Σ mags[p] · gain[p][n] · Σ sinc(k − delays[p]) · x[n − k]` + fadingDoc,
	Differs:  fadingDiffers + " The sinc is exact, where stock's is off by 0.002 / |k − delay|.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: slices.Concat(fadingParams(kernel.I32), []family.Param{
		{Name: "delays", Type: kernel.F32, Length: profileLength, Range: family.Finite, Doc: "Each path's delay, in samples."},
		{Name: "mags", Type: kernel.F32, Length: profileLength, Range: family.Finite, Doc: "Each path's RMS gain."},
		{Name: "ntaps", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 4096}, Doc: "How many inputs an output depends on."},
	}),
	Companions: fadingCompanion("channels_selective_fading_model", "Frequency Selective Fading Model",
		family.Field{For: "delays", Default: "(0.0,0.1,1.3)"}, family.Field{For: "mags", Label: "Magnitudes", Default: "(1,0.99,0.97)"},
		family.Field{For: "ntaps", Label: "Number of Taps", Default: "8"}),
	Build: buildSelectiveFading,
})

func buildSelectiveFading(b *family.Builder) {
	delays, mags, depth := family.Floats(b.List("delays")), b.List("mags"), b.Int("ntaps")
	if len(mags) != len(delays) {
		b.Refuse("mags must be as long as delays, %d, got %d", len(delays), len(mags))
		return
	}
	var taps []complex128
	for path, delay := range delays {
		for k := range depth {
			taps = append(taps, mags[path]*complex(kernel.Sinc(float64(k)-delay), 0))
		}
	}
	b.History = depth
	applyFading(b, int64(len(delays)), depth, taps)
}

// applyFading adds up some paths, each with so many taps and a gain of its own. With no taps, the one path has no delay.
func applyFading(b *family.Builder, paths, depth int64, taps []complex128) {
	if b.Initial() || b.Changed("fDTs") {
		b.Derive("step", float64(float32(math.Pow(0.00125*b.Float("fDTs"), 1.1))))
	}
	f := family.Carry(b, "fader", func(f fader) fader {
		if f.time += b.SinceChange.Ticks; b.Initial() {
			f = newFader(paths, b.Int("N"), b.Int("seed"))
		}
		if b.Initial() || b.Changed("fDTs") || b.Changed("step") {
			f = f.retuned(b.Float("fDTs"), b.Float("step"))
		}
		return f
	})
	shift, amplitude, rice := f.time-b.Start.Ticks, 1/math.Sqrt(b.Float("N")), b.Float("LOS")*b.Float("K")
	sight := kernel.Oscillator{Phase: f.sight.At(shift), Step: f.sight.Step}
	b.Costly = true
	fade := shape.Call(kernels.File("faded"), kernel.Integer("shift", shift), kernel.Integer("span", f.sweep.span), f.table,
		kernel.Table("taps", kernel.F32, taps), kernel.Float("amplitude", amplitude),
		kernel.Float("first_amplitude", amplitude/math.Sqrt(1+rice)), kernel.Float("sight_amplitude", math.Sqrt(rice/(1+rice))), sight.Arg())
	fade.Defines = kernel.Defines{"PATHS": paths, "DEPTH": depth, "RAYS": b.Int("N"), "LEGS": len(f.sweep.legs), "LINE_OF_SIGHT": b.Int("LOS")}
	b.Through(fading{fade, paths, depth}, 1)
}

// fading is the step of applyFading. With no taps it is pointwise, and so fuses behind a filter too.
type fading struct {
	shape.Func
	paths, depth int64
}

func (f fading) Form(at kernel.Site) kernel.Form {
	reach := func(_ int, out kernel.Span) kernel.Span {
		return kernel.Span{Lo: out.Lo - max(f.depth-1, 0), Hi: out.Hi}
	}
	form := shape.Indexed{Func: f.Func, Footprint: reach, Reads: f.paths * f.depth}.Form(at)
	form.Inline.Pointwise = f.depth == 0
	return form
}

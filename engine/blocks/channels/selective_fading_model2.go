package channels

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	// tapsPeriod is the samples from one message on the taps port to the next.
	tapsPeriod = 8192
	// delayBound is where a delay's walk is at its greatest deviation.
	delayBound = 0x1p52
)

var (
	delayRange = &family.Range{Min: -1e6, Max: 1e6}
	driftRange = &family.Range{Min: 0, Max: 1e6}
)

var _ = family.Register(family.Family{
	Stock: "channels.selective_fading_model2",
	Doc: `Adds up several paths, each with its own fades and a delay that wanders. Only the first may have a line of sight.

	y[n] = Σ mags[p] · gain[p][n] · Σ sinc(k − delay[p][n]) · x[n − k]

At each sample a delay takes a random step, close to Gaussian, and is clipped to its range. The taps port gives the
impulse response as a PDU.` + fadingDoc,
	Differs: fadingDiffers + " The sinc is that of selective_fading_model. Stock's is half as wide, so a path vanishes at a delay " +
		"of half a sample. The seed picks the delays' walks too. The taps are sent for every 8,192nd sample, and not for each call.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: slices.Concat(fadingParams(kernel.I64), []family.Param{
		{Name: "delays", Type: kernel.F32, Length: profileLength, Range: delayRange, Doc: "Each path's first delay, in samples."},
		{Name: "delays_std", Type: kernel.F32, Length: profileLength, Range: driftRange, Doc: "The standard deviation of each delay's steps."},
		{Name: "delays_maxdev", Type: kernel.F32, Length: profileLength, Range: driftRange, Doc: "How far each delay may move from its first."},
		pathMagnitudes, pathTaps,
	}),
	Publishes: []string{"taps"},
	Companions: fadingCompanion("channels_selective_fading_model2", "Frequency Selective Fading Model2", "0.2/samp_rate",
		family.Field{For: "delays", Default: "(1.0,1.9,2.7)"},
		family.Field{For: "delays_std", ID: "delay_std", Label: "Delay Step Deviations", Default: "(1e-4,1e-4,1e-4)"},
		family.Field{For: "delays_maxdev", ID: "delay_maxdev", Label: "Max Delay Deviations", Default: "(0.5,0.7,0.9)"},
		family.Field{For: "mags", Label: "Magnitudes", Default: "(1,0.95,0.8)"},
		family.Field{For: "ntaps", Label: "Number of Taps", Default: "8"}),
	Build: buildDriftingFading,
})

func buildDriftingFading(b *family.Builder) {
	paths, depth := int64(b.Value("delays").Len()), b.Int("ntaps")
	for _, name := range []string{"delays_std", "delays_maxdev", "mags"} {
		if length := int64(b.Value(name).Len()); length != paths {
			b.Refuse("%s must be as long as delays, %d, got %d", name, paths, length)
			return
		}
	}
	b.History = depth
	x, gains, delays := b.Input(b.In, 1), pathGains(b, paths), pathDelays(b)
	sizes := kernel.Defines{"PATHS": paths, "DEPTH": depth, "PERIOD": tapsPeriod}
	echoes := shape.Indexed{
		Func: shape.Func{File: kernels.File("drifting_echoes").After(kernels.File("delay_tap")), Defines: sizes},
		Footprint: func(port int, out kernel.Span) kernel.Span {
			if port < 2 {
				return out.Times(paths)
			}
			return kernel.Span{Lo: out.Lo - (depth - 1), Hi: out.Hi}
		},
		Reads: paths * depth,
	}
	b.Output(b.Apply(echoes, b.Out, gains, delays, x), 1)
	publishTaps(b, gains, delays, sizes)
}

// pathGains returns a row for each sample, with each path's magnitude times its fading gain.
func pathGains(b *family.Builder, paths int64) family.Stream {
	fades, sight := fadingGains(b, paths)
	fades.File = kernels.File("path_gain").After(kernels.File("rays"))
	fades.Args = slices.Concat([]kernel.Arg{kernel.Index}, fades.Args,
		[]kernel.Arg{kernel.Integer("phase", int64(sight.Phase)), kernel.Integer("step", int64(sight.Step)), b.Arg("mags")})
	return b.Apply(shape.Map(fades), kernel.CF32)
}

// pathDelays returns a row for each sample, with each path's delay.
func pathDelays(b *family.Builder) family.Stream {
	deviations, scales := family.Floats(b.List("delays_std")), b.List("delays_maxdev")
	for path, farthest := range family.Floats(scales) {
		if scales[path] /= delayBound; farthest > 0 {
			deviations[path] *= delayBound / farthest
		}
	}
	delay := shape.Call(kernels.File("path_delay"), b.Arg("delays"), kernel.Cycle("scales", kernel.F32, scales))
	return b.Apply(shape.Map(delay), kernel.F32, walks(b, b.Int("seed"), delayBound, deviations...))
}

// publishTaps reads the taps back one to a tick, so that an event's row is short however many there are.
func publishTaps(b *family.Builder, gains, delays family.Stream, sizes kernel.Defines) {
	paths, depth := int64(b.Value("delays").Len()), b.Int("ntaps")
	due := b.Apply(shape.Map{File: kernels.File("reports_tap"), Args: []kernel.Arg{kernel.Index}, Defines: sizes}, kernel.U8)
	tap := b.Apply(shape.Indexed{
		Func: shape.Func{File: kernels.File("reported_tap").After(kernels.File("delay_tap")), Defines: sizes},
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			ticks := out.Rows(2)
			return kernel.Span{Lo: max(ticks.Lo-(depth-1), 0), Hi: ticks.Hi}.Times(paths)
		},
	}, kernel.F32, gains, delays)
	taps := *family.PerRun(b, "taps", make([]complex64, depth))
	b.OnEvent(due, tap, 2, func(tick int64, parts []float64) []family.Tag {
		k := tick % tapsPeriod
		if taps[k] = complex64(complex(parts[0], parts[1])); k < depth-1 {
			return nil
		}
		return []family.Tag{b.Publication("taps", family.Pair{Second: slices.Clone(taps)})}
	})
}

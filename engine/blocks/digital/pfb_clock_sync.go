package digital

import (
	"math"

	"gocuda/engine/blocks/control"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// Stock's two variants name the bandwidth differently, and only the complex one obeys a tag.
var (
	_ = family.Register(clockSyncFamily("ccf", "loop_bw", " A time_est tag, from -1 to 1, puts a symbol that far from its item.",
		"With fewer than 12 taps in each filter, tags come up to 3 items later.", family.Companion{
			ID: "digital_pfb_clock_sync_xxx", Label: "Polyphase Clock Sync", Category: family.Synchronizers,
			Types: []family.Choice{{Option: "ccf", Twin: "pfb_clock_sync_ccf", Label: "complex"}, {Option: "fff", Twin: "pfb_clock_sync_fff", Label: "float"}},
			Fields: []family.Field{
				{For: "sps", Label: "Samples/Symbol"}, {For: "loop_bw", Label: "Loop Bandwidth"},
				{For: "init_phase", Label: "Initial Phase", Default: "16"}, {For: "max_rate_deviation", ID: "max_dev"},
				{For: "osps", Label: "Output SPS"},
			},
			Outputs: floatSockets("err", "rate", "phase"),
		}))
	_ = family.Register(clockSyncFamily("fff", "gain", "",
		"A tag goes to the first output from its item on; stock's place depends on the sizes of its calls."))
)

func clockSyncFamily(suffix, bandwidth, doc, differs string, companions ...family.Companion) family.Family {
	types := family.Suffixes(suffix)[0]
	gauge := func(name, doc string) family.Param {
		return family.Param{Name: name, Type: kernel.F32, Default: 0.0, Hidden: true, Get: name, Moves: true, Doc: doc}
	}
	return family.Family{
		Stock: "digital.pfb_clock_sync_" + suffix,
		Doc: `Applies a matched filter, and picks from a bank of its delays the one that samples each symbol at its peak.

	error = y · dy/dt

Further outputs give the error, the rate and the phase.` + doc,
		Differs: timingDiffers + " With osps above 1, every item of the further outputs has a value of its own; stock " +
			"sets only a symbol's first. " + differs,
		Variants: family.Only(types.In, types.Out),
		Params: []family.Param{
			{Name: "sps", Type: kernel.F64, Range: &family.Range{Min: 1, Max: longestSymbol}, Doc: "Inputs for each symbol."},
			{
				Name: bandwidth, Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e15}, Get: "loop_bandwidth",
				Set: "set_loop_bandwidth", SetArg: "bw", Doc: "The loop's bandwidth.",
			},
			{
				Name: "taps", Type: kernel.F32, Range: family.Finite, Length: &family.Range{Min: 3, Max: family.MaxTaps},
				Set: "update_taps", Doc: "The matched filter, at filter_size times the input's rate.",
			},
			{Name: "filter_size", Type: kernel.I32, Range: &family.Range{Min: 1, Max: maxArms}, Default: 32, Doc: "Filters in the bank."},
			{Name: "init_phase", Type: kernel.F32, Range: family.Finite, Default: 0, Doc: "The filter to begin with."},
			{
				Name: "max_rate_deviation", Type: kernel.F32, Range: notNegative, Default: 1.5, Set: "set_max_rate_deviation",
				SetArg: "m", Doc: "The limit of the rate, in filters for each input.",
			},
			outputsPer,
			{
				Name: "damping", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e15}, Default: 0.0, Hidden: true, Get: "damping_factor",
				Set: "set_damping_factor", SetArg: "df", Doc: "The damping factor, at first twice filter_size.",
			},
			loopGain("alpha", control.Alphas, "The gain from error to phase."), loopGain("beta", control.Betas, "The gain from error to rate."),
			gauge("error", "The last error."), gauge("rate", "How fast the phase drifts."), gauge("phase", "The next filter."),
			timeEstimate,
			{Name: "slopes", Type: kernel.F32, Length: &family.Range{Max: family.MaxTaps}, Default: []float64{}, Hidden: true},
		},
		Base: "timing.ClockSync",
		Methods: []string{
			"update_gains()", "clock_rate()", "taps()", "diff_taps()", "channel_taps(channel)", "diff_channel_taps(channel)",
			"taps_as_string()", "diff_taps_as_string()",
		},
		Companions: companions,
		Build:      func(b *family.Builder) { buildClockSync(b, bandwidth) },
	}
}

func buildClockSync(b *family.Builder, bandwidth string) {
	arms, osps, taps := b.Int("filter_size"), b.Int("osps"), b.List("taps")
	sps, depth := b.Int("sps"), kernel.CeilDiv(int64(len(taps)), arms)
	wholeRate, rate := math.Modf(float64(float32((b.Float("sps") - float64(sps)) * float64(arms))))
	if b.Initial() {
		b.Derive("damping", float64(2*arms))
		b.Derive("phase", b.Float("init_phase"))
		b.Derive("rate", rate)
	}
	control.DeriveGains(b, bandwidth)
	if b.Initial() || b.Changed("taps") {
		b.Amend("slopes", slopesOf(b, taps, arms))
	}
	if b.Start.Ticks == 0 {
		b.Assign("tagged", 0)
		b.Assign("index", 0)
	}
	if b.Changed("time_est") {
		b.Assign("tagged", 1)
	}

	b.History = depth + 2*sps
	timing{
		step: shape.Call(kernels.File("pfb_clock_sync"), bank("taps", taps, arms, depth, 1, arms),
			bank("slopes", b.List("slopes"), arms, depth, 1, arms), kernel.Const(arms), kernel.Const(sps), kernel.Const(osps),
			kernel.Float("whole_rate", wholeRate), b.Arg("alpha"), b.Arg("beta"), b.Arg("max_rate_deviation"),
			taggedAt(b, b.Changed("time_est")), b.Arg("time_est")),
		state: append(variables("index", "tagged"),
			kernel.Variable{Name: "phase", Tolerance: seamSteps},
			// On a signal of unit power, alpha balances about so much rate with a phase that is one filter off.
			kernel.Variable{Name: "rate", Tolerance: seamSteps * b.Float("alpha") / float64(2*arms*sps), Slow: true},
			kernel.Variable{Name: "error", Tolerance: kernel.Ignored}, history("symbol", 1)),
		// A phase correction, or the derivative filter, may read inputs before the loop's position.
		depth: depth, first: -2 * sps, behind: 3*sps + osps, beyond: sps + timingSlack + osps, tagDelay: sps,
		period: b.Float("sps") / float64(osps), setting: "taps", outputs: 4,
	}.build(b)

	if b.In == kernel.CF32 {
		b.OnTag("time_est", func(value family.Value) family.Values { return family.Values{"time_est": value} })
		b.DataDependent.TagDelay = 1
		b.MoveTags(func(tag family.Incoming) []family.Tag {
			return []family.Tag{tag.To(0, max(tag.Offset, max(tag.Offset-1, 0)+depth/4-2))}
		})
	}
}

package digital

import (
	"math"
	"math/bits"
	"slices"

	"gocuda/engine/blocks/filter"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// detector is a member of stock's ted_type. inputs is the samples per symbol that it needs, and older how many it reads
// beyond the latest three.
type detector struct {
	name, label                string
	number, inputs, older      int64
	slices, slopes, looksAhead bool
}

var detectors = []detector{
	{name: "TED_MUELLER_AND_MULLER", label: "Mueller and Müller", number: 0, inputs: 1, slices: true},
	{name: "TED_MOD_MUELLER_AND_MULLER", label: "Modified Mueller and Müller", number: 1, inputs: 1, slices: true},
	{name: "TED_ZERO_CROSSING", label: "Zero crossing", number: 2, inputs: 2, slices: true},
	{name: "TED_GARDNER", label: "Gardner", number: 4, inputs: 2},
	{name: "TED_EARLY_LATE", label: "Early-late", number: 5, inputs: 2, looksAhead: true},
	{name: "TED_DANDREA_AND_MENGALI_GEN_MSK", label: "MSK", number: 6, inputs: 4, older: 5},
	{name: "TED_SIGNAL_TIMES_SLOPE_ML", label: "Signal times slope", number: 7, inputs: 1, slopes: true},
	{name: "TED_SIGNUM_TIMES_SLOPE_ML", label: "Sign times slope", number: 8, inputs: 1, slopes: true},
	{name: "TED_MENGALI_AND_DANDREA_GMSK", label: "GMSK", number: 9, inputs: 2, older: 1},
}

// The members of stock's ir_type.
const (
	wholeTable = iota
	thinnedTable
	matchedBank
)

var differentiator = family.Param{Name: "differentiator_taps", Type: kernel.F32, Length: filter.MMSETable.Length, Hidden: true}

var _ = family.Register(family.Family{
	Stock: "digital.symbol_sync",
	Doc: `Tracks a symbol clock with one of nine error detectors, and interpolates the signal at its beats.

	average += beta · error
	period = average + alpha · error

Further outputs give the error, the period and its average. A time_est tag, from -1 to 1, restarts the clock that far
from its item. A clock_est tag holds that and a period.` + followsConstellation,
	Differs: timingDiffers + " It passes each tag on once, where stock may repeat one near the end of a call, or delay it. " +
		"Of two tags that restart the clock within a symbol or half a filter of each other, it may follow only the later.",
	Variants: family.Suffixes("cc ff"),
	Params: slices.Concat([]family.Param{
		{Name: "detector_type", Type: kernel.I32, Doc: "The error detector, a member of digital.ted_type."},
		{
			Name: "sps", Type: kernel.F32, Range: &family.Range{Min: 1, Max: longestSymbol}, Get: "sps", Set: "set_sps",
			Doc: "Inputs for each symbol, above 1. Setting it restarts the clock.",
		},
		{
			Name: "loop_bw", Type: kernel.F32, Range: notNegative, Get: "loop_bandwidth", Set: "set_loop_bandwidth",
			SetArg: "omega_n_norm", Doc: "The loop's bandwidth, in radians a symbol.",
		},
		{
			Name: "damping_factor", Type: kernel.F32, Range: notNegative, Default: 1.0, Get: "damping_factor",
			Set: "set_damping_factor", SetArg: "zeta", Doc: "The loop's damping, which is critical at 1.",
		},
		{
			Name: "ted_gain", Type: kernel.F32, Range: &family.Range{Min: 1e-30, Max: 1e30}, Default: 1.0, Get: "ted_gain",
			Set: "set_ted_gain", Doc: "The error that the detector gives for each input of offset.",
		},
		{
			Name: "max_deviation", Type: kernel.F32, Range: &family.Range{Min: 0, Max: longestSymbol}, Default: 1.5,
			Doc: "How far the average period may leave sps.",
		},
		outputsPer,
		{Name: "slicer", Type: family.Object, Default: "None", Doc: "The constellation, for a detector that takes decisions."},
		{
			Name: "interp_type", Type: kernel.I32, Default: wholeTable, Doc: "The interpolator.",
			Enum: &family.Enum{Class: "digital.ir_type", Members: []string{"IR_MMSE_8TAP", "IR_PFB_NO_MF", "IR_PFB_MF"}},
		},
		{Name: "n_filters", Type: kernel.I32, Default: 128, Doc: "Filters in a polyphase interpolator."},
		{
			Name: "taps", Type: kernel.F32, Range: family.Finite, Length: &family.Range{Max: family.MaxTaps}, Default: []float64{},
			Doc: "For IR_PFB_MF, the matched filter at n_filters times the input's rate.",
		},
		loopGain("alpha", family.Finite, "The gain from error to period."),
		loopGain("beta", family.Finite, "The gain from error to average."),
		timeEstimate,
		{Name: "clock_est", Type: kernel.F32, Range: family.Finite, Length: &family.Range{Min: 2, Max: 2}, Default: []float64{0, 0}, Hidden: true},
		{Name: "sliced", Type: family.Bool, Default: true, Hidden: true},
		filter.MMSETable, differentiator,
	}, slicerParams),
	Base:    "timing.SymbolSync",
	Example: family.Values{filter.MMSETable.Name: filter.BlankMMSETable, differentiator.Name: filter.BlankMMSETable, "detector_type": family.Number(2)},
	Companions: []family.Companion{{
		ID: "digital_symbol_sync_xx", Label: "Symbol Sync", Category: family.Synchronizers,
		Types: []family.Choice{{Option: "cc", Twin: "symbol_sync_cc"}, {Option: "ff", Twin: "symbol_sync_ff"}},
		Fields: []family.Field{
			detectorField(), {For: "sps", Label: "Samples per Symbol", Default: "sps"},
			{For: "loop_bw", Label: "Loop Bandwidth", Default: "0.045"}, {For: "damping_factor", ID: "damping"},
			{For: "ted_gain", Label: "Expected TED Gain"}, {For: "max_deviation", ID: "max_dev"},
			{For: "osps", Label: "Output Samples/Symbol"},
			{For: "slicer", ID: "constellation", Default: "digital.constellation_bpsk().base()", Hide: "part"},
			{For: "interp_type", ID: "resamp_type", Label: "Interpolator", Type: "enum"},
			{For: "n_filters", ID: "nfilters", Label: "Filterbank Arms", Hide: "part"},
			{For: "taps", ID: "pfb_mf_taps", Label: "Matched Filter", Default: "[]", Hide: "part"},
		},
		Imports: []string{"from gnuradio import filter"},
		Outputs: floatSockets("error", "T_inst", "T_avg"),
	}},
	Build: buildSymbolSync,
})

func detectorField() family.Field {
	field := family.Field{For: "detector_type", ID: "ted_type", Label: "Timing Error Detector", Type: "enum"}
	for _, d := range detectors {
		field.Options, field.Labels = append(field.Options, "digital."+d.name), append(field.Labels, d.label)
	}
	return field
}

func buildSymbolSync(b *family.Builder) {
	chosen := slices.IndexFunc(detectors, func(d detector) bool { return d.number == b.Int("detector_type") })
	if chosen < 0 {
		b.Refuse("detector_type must be a detector of digital.ted_type, got %d", b.Int("detector_type"))
		return
	}
	ted, sps, osps := detectors[chosen], b.Float("sps"), b.Int("osps")
	if sps == 1 {
		b.Refuse("sps must be above 1, got 1")
	}
	if ted.slices && !b.Bool("sliced") {
		b.Refuse("slicer must be a constellation for %s, got None", ted.name)
	}
	arms, depth, taps, slopes := interpolator(b, ted.slopes)
	if b.Initial() || b.Changed("loop_bw") || b.Changed("damping_factor") || b.Changed("ted_gain") {
		deriveClockGains(b)
	}
	if b.Initial() || b.Changed("sps") {
		b.Assign("mu", sps-math.Floor(sps))
		b.Assign("period", sps)
		b.Assign("average", sps)
		for _, name := range []string{"beat", "error", "past", "decided"} {
			b.Assign(name, 0)
		}
	}

	beats := osps
	for beats%ted.inputs != 0 {
		beats += osps
	}
	// An interpolation waits for the tags up to the next one. Their offsets are measured from the filter's centre.
	longest, centre := sps+b.Float("max_deviation"), depth-1-(depth+1)/2
	ahead := max(int64(math.Ceil(longest/float64(beats)))+2-centre, 0)
	if ted.looksAhead {
		ahead = max(ahead, int64(math.Ceil(longest/float64(ted.inputs)))+1)
	}
	step := shape.Call(kernels.File("symbol_sync"), slices.Concat([]kernel.Arg{
		taps, slopes, kernel.Const(arms), pointsArg(b), kernel.Float("ahead", float64(ahead)), kernel.Const(centre),
		b.Arg("alpha"), b.Arg("beta"), kernel.Float("shortest", sps-b.Float("max_deviation")), kernel.Float("longest", longest),
	}, followClockTags(b))...)
	const decisions = 3
	samples := 3 + int(ted.older)
	step.Defines = kernel.Defines{
		"DETECTOR": ted.number, "INPUTS_PER_SYMBOL": ted.inputs, "SLICES": ted.slices, "SLOPES": ted.slopes,
		"BEATS": beats, "OSPS": osps, "HISTORY": samples, "DECISIONS": decisions,
	}
	for _, d := range detectors {
		step.Defines[d.name] = d.number
	}
	timing{
		step: step, shared: []kernel.File{slicerFile, kernels.File("timing_error")},
		state: append(clock("average", arms, b.Float("beta")*b.Float("ted_gain")),
			kernel.Variable{Name: "period", Tolerance: 1 / float64(arms), Least: sps / 2, Most: longest},
			kernel.Variable{Name: "beat"}, kernel.Variable{Name: "error", Tolerance: kernel.Ignored},
			history("past", samples), history("decided", decisions)),
		depth: depth, first: depth - 1, behind: ahead, tagDelay: ahead + centre, period: sps / float64(osps), setting: "sps", outputs: 4,
	}.build(b)
}

// interpolator returns the filter bank: arms steps between two inputs, and for each a filter for the value and the slope.
func interpolator(b *family.Builder, sloped bool) (arms, depth int64, taps, slopes kernel.Arg) {
	kind, arms, prototype := b.Int("interp_type"), b.Int("n_filters"), b.List("taps")
	switch {
	case kind == wholeTable:
		arms = filter.MMSESteps
	case arms < 2:
		b.Refuse("n_filters must be at least 2, got %d", arms)
		arms = 2
	case kind == thinnedTable:
		arms = min(int64(1)<<bits.Len64(uint64(arms-1)), filter.MMSESteps)
	case int64(len(prototype)) < arms:
		b.Refuse("the length of taps must be at least n_filters, %d, got %d", arms, len(prototype))
		arms = 2
	default:
		depth = kernel.CeilDiv(int64(len(prototype)), arms)
		taps, slopes = bank("taps", prototype, arms+1, depth, 1, arms), kernel.Const(0)
		if sloped {
			slopes = bank("slopes", slopesOf(b, prototype, arms), arms+1, depth, 1, arms)
		}
		return arms, depth, taps, slopes
	}
	return arms, filter.MMSETaps, mmseBank(b, filter.MMSETable.Name, arms), mmseBank(b, differentiator.Name, arms)
}

// deriveClockGains places the loop's two poles. Beta is a small difference of numbers near 1, so to match stock it is
// rounded to float32 at the same points.
func deriveClockGains(b *family.Builder) {
	single := func(x float64) float64 { return float64(float32(x)) }
	width, damping, scale := b.Float("loop_bw"), b.Float("damping_factor"), single(2/b.Float("ted_gain"))
	decay, swing := single(damping*width), math.Cos
	if damping > 1 {
		swing = math.Cosh
	}
	left, growth := single(math.Exp(-decay)), single(math.Sinh(decay))
	cosine := single(swing(single(width * single(math.Sqrt(math.Abs(1-single(damping*damping)))))))
	alpha, beta := single(single(scale*left)*growth), single(scale*single(1-single(left*single(growth+cosine))))
	if sum := alpha + beta; math.IsNaN(sum) || math.IsInf(sum, 0) {
		// The hyperbolic functions have overflowed. One pole is then at 0, and the other is real.
		pole := 0.0
		if damping > 1 {
			pole = math.Exp(-width / (damping + math.Sqrt(damping*damping-1)))
		}
		alpha, beta = scale/2, single(scale/2*(1-pole))
	}
	b.Derive("alpha", alpha)
	b.Derive("beta", beta)
}

// followClockTags passes the offset, the time and the period of the last tag. On one item, clock_est overrides time_est.
func followClockTags(b *family.Builder) []kernel.Arg {
	b.OnTag("time_est", func(value family.Value) family.Values { return family.Values{"time_est": value} })
	b.OnTag("clock_est", func(value family.Value) family.Values {
		return family.Values{"clock_est": value, "time_est": {Type: value.Type, Data: value.Data[:min(len(value.Data), int(value.Type.Size))]}}
	})
	type estimate struct {
		time, period float64
		firm         bool
	}
	now := family.Carry(b, "estimate", func(last estimate) estimate {
		switch last.firm = last.firm && b.SinceChange.Ticks == 0; {
		case b.Changed("clock_est"):
			return estimate{b.Float("time_est"), real(b.List("clock_est")[1]), true}
		case b.Changed("time_est") && !last.firm:
			return estimate{b.Float("time_est"), b.Float("sps"), false}
		}
		return last
	})
	return []kernel.Arg{taggedAt(b, b.Changed("time_est")), kernel.Float("time_est", now.time), kernel.Float("clock_est", now.period)}
}

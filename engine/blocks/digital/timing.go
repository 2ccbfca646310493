package digital

import (
	"maps"
	"math"
	"slices"

	"gocuda/engine/blocks/filter"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	// timingSlack is how many inputs a timing loop may stray from its period in one step.
	timingSlack = 16
	// timingGrowth is how much further back a setter may make a loop look than its constructor did.
	timingGrowth = 1 << 12
	// seamSteps is the share of an interpolator's step by which two clocks may differ at a seam. Runs that pick the same
	// filters see the same errors, so nothing pulls them much closer.
	seamSteps = 0.25
	// tapsAtOnce is the number of partial sums in a filter. Filters are padded to a multiple of it.
	tapsAtOnce = 8
	// Limits on the inputs and the outputs per symbol, and on the filters of a bank.
	longestSymbol, maxOutputs, maxArms = 1 << 16, 32, 1 << 12
)

const timingDiffers = "It coasts over NaN and infinity, and at the end of a stream it may give a few more symbols. " +
	"Where rounding picks a neighbouring filter, or it runs across time, samples may differ by the step between two filters."

var (
	notNegative = &family.Range{Min: 0, Max: math.MaxFloat32}
	// timeEstimate is what a time_est tag sets.
	timeEstimate = family.Param{Name: "time_est", Type: kernel.F32, Range: &family.Range{Min: -1, Max: 1}, Default: 0.0, Hidden: true}
	outputsPer   = family.Param{
		Name: "osps", Type: kernel.I32, Range: &family.Range{Min: 1, Max: maxOutputs}, Default: 1, Doc: "Outputs for each symbol.",
	}
)

func loopGain(name string, bounds *family.Range, doc string) family.Param {
	return family.Param{Name: name, Type: kernel.F32, Range: bounds, Default: 0.0, Hidden: true, Get: name, Set: "set_" + name, Doc: doc}
}

// timing describes a symbol timing loop whose kernel uses the functions of timing.cu.
type timing struct {
	// step takes "INPUTS, i64 n, f32 most_behind" before its own arguments, and returns idle_steps.
	step   shape.Func
	shared []kernel.File
	state  []kernel.Variable
	// depth is the length of each filter, and first is the input at which the first one ends.
	depth, first int64
	// behind is the usual delay, in inputs, from a filter's last input until it is applied. tagDelay is how long a tag is
	// held.
	behind, tagDelay int64
	// beyond is how many inputs before state->newest a step may apply a filter.
	beyond int64
	// period is the nominal inputs per output. setting names the parameter that sets it, for error messages.
	period  float64
	setting string
	// outputs counts the ports that the block may have.
	outputs int
}

// build declares the block's ports and steps. At a seam, two runs must be at the same point of the same symbol, so that
// none is doubled or dropped.
func (t timing) build(b *family.Builder) {
	behind := t.behind + int64(math.Ceil(t.period)) + timingSlack
	lookback := behind + t.beyond + padded(t.depth)
	type capacity struct{ slots, memory int64 }
	limits := family.Carry(b, "room", func(last capacity) capacity {
		if b.Initial() {
			return capacity{int64(math.Ceil(1.5 / t.period)), lookback + timingGrowth}
		}
		return last
	})
	if t.period*float64(limits.slots) < 1 || lookback > limits.memory {
		b.Refuse("%s is too far from the constructor's: an output would take %g inputs, and %d taps", t.setting, t.period, t.depth)
	}
	if b.Start.Ticks == 0 {
		b.Assign("newest", float64(t.first))
		b.Assign("held", 0)
	}

	// A row is a sample, a flag, and the further outputs.
	parts := b.In.Size / kernel.F32.Size
	columns := kernel.CeilDiv(parts+int64(max(b.Wiring.Outputs, 1)), parts) * parts
	step := shape.Func{
		File: t.step.File, Args: append([]kernel.Arg{shape.Past, kernel.Float("most_behind", float64(behind))}, t.step.Args...),
		Defines: kernel.Defines{
			"SLOTS": limits.slots, "COLUMNS": columns, "DEPTH": padded(t.depth), "AT_ONCE": tapsAtOnce, "SLACK": timingSlack,
		},
	}
	maps.Copy(step.Defines, t.step.Defines)
	rows := b.Feedback(shape.Feedback{
		Func: step, Shared: append([]kernel.File{kernels.File("timing")}, t.shared...), Width: limits.slots * columns, Coasts: true,
		State:    slices.Concat(variables("newest", "held", "hold"), t.state, []kernel.Variable{{Name: "row", Len: int(columns), Tolerance: kernel.Ignored}}),
		Lookback: lookback, Memory: limits.memory,
	}, kernel.F32, b.Input(b.In, 1))

	in, out := family.Fraction(1 / t.period)
	b.Gated(in, out, limits.slots)
	b.DataDependent.TagDelay = t.tagDelay
	b.MixedOutputs(1, t.outputs, func(port, _ int) family.Stream {
		flags := b.Column(rows, kernel.F32, columns, parts)
		if port == 0 {
			return b.Gate(flags, b.Column(rows, b.Out, columns/parts, 0))
		}
		return b.Gate(flags, b.Column(rows, kernel.F32, columns, parts+int64(port)))
	}, family.Item{Type: b.Out, Width: 1}, family.Item{Type: kernel.F32, Width: 1})
}

func variables(names ...string) (all []kernel.Variable) {
	for _, name := range names {
		all = append(all, kernel.Variable{Name: name})
	}
	return all
}

// clock returns the variables of a loop whose interpolator has so many steps: the fraction of an input, mu, and the clock's
// average period. gain is what that moves by, for a timing error of one input.
func clock(period string, steps int64, gain float64) []kernel.Variable {
	step := seamSteps / float64(steps)
	return []kernel.Variable{
		{Name: "mu", Tolerance: step, Most: 1},
		// A gap in the period swings the timing by about itself over the loop's natural frequency.
		{Name: period, Tolerance: step * math.Sqrt(math.Abs(gain)), Slow: true},
	}
}

// history returns a variable that holds so many of the latest interpolated samples, which follow from the clock.
func history(name string, samples int) kernel.Variable {
	return kernel.Variable{Name: name, Len: 2 * samples, Tolerance: kernel.Ignored}
}

func padded(depth int64) int64 { return kernel.CeilDiv(depth, tapsAtOnce) * tapsAtOnce }

// bank passes a table of arms filters, each of depth taps. Arm a weighs the input of age k by taps[a·across + k·along].
func bank(name string, taps []complex128, arms, depth, across, along int64) kernel.Arg {
	size := padded(depth)
	table := make([]complex128, arms*size)
	for arm := range arms {
		for age := range depth {
			if i := arm*across + age*along; i < int64(len(taps)) {
				table[(arm+1)*size-1-age] = taps[i]
			}
		}
	}
	return kernel.Table(name, kernel.F32, table)
}

// slopesOf returns a prototype's derivative filter, scaled as in stock so that its magnitudes add up to arms.
func slopesOf(b *family.Builder, taps []complex128, arms int64) []complex128 {
	slopes, sum := make([]complex128, len(taps)), float32(0)
	for i := 1; i < len(taps)-1; i++ {
		slopes[i] = complex128(complex64(taps[i+1] - taps[i-1]))
		sum += float32(math.Abs(real(slopes[i])))
	}
	if sum == 0 {
		b.Refuse("taps must have a slope, got %d that have none", len(taps))
	}
	for i := range slopes {
		slopes[i] = complex128(complex64(slopes[i] * complex(float64(float32(arms)/sum), 0)))
	}
	return slopes
}

// taggedAt passes the offset of this run's last timing tag, or a very negative one if there has been none.
func taggedAt(b *family.Builder, now bool) kernel.Arg {
	return kernel.Integer("tagged_at", family.Carry(b, "tagged at", func(last int64) int64 {
		switch {
		case now:
			return b.Start.Ticks
		case b.Start.Ticks == 0:
			return -math.MaxInt32
		}
		return last
	}))
}

// mmseBank passes one of GNU Radio's interpolator tables, thinned to steps + 1 delays from 0 to 1.
func mmseBank(b *family.Builder, name string, steps int64) kernel.Arg {
	return bank(name, b.List(name), steps+1, filter.MMSETaps, filter.MMSESteps/steps*filter.MMSETaps, 1)
}

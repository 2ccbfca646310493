package shape

import (
	"math"
	"math/bits"

	"gocuda/engine/kernel"
)

// Place is a position in a stream, or a distance, in fixed point: whole filter phases and 2^-32 of one. Sums never drift.
type Place struct {
	Whole    int64
	Fraction uint32
}

// PlaceOf returns the nearest place to a number of phases that is not negative.
func PlaceOf(phases float64) Place {
	whole, fraction := math.Modf(math.Round(phases*0x1p32) * 0x1p-32)
	return Place{int64(whole), uint32(fraction * 0x1p32)}
}

// Beyond returns the phases by which a place lies after another.
func (p Place) Beyond(other Place) float64 {
	return float64(p.Whole-other.Whole) + (float64(p.Fraction)-float64(other.Fraction))*0x1p-32
}

// Sweep is the places of a stream's outputs: Start for output Origin, and one Step further for each after it.
type Sweep struct {
	Origin      int64
	Start, Step Place
}

// At returns the place of an output. Those before the origin are at the start.
func (s Sweep) At(n int64) Place {
	steps := max(n-s.Origin, 0)
	high, low := bits.Mul64(uint64(steps), uint64(s.Step.Fraction))
	low, carry := bits.Add64(low, uint64(s.Start.Fraction), 0)
	return Place{s.Start.Whole + steps*s.Step.Whole + int64((high+carry)<<32|low>>32), uint32(low)}
}

// Fractional resamples by any ratio. It divides each input sample into Phases, with a filter for each. For an output
// whose Place is phase p of input m, plus a fraction f:
//
//	y = Σ (Taps[p + k·Phases] + f · Slopes[p + k·Phases]) · x[m + Lead − k]
//
// Without Slopes it takes the nearest filter, and so needs one more: Taps[p + k·(Phases + 1)], for p up to Phases.
type Fractional struct {
	Sweep
	Phases, Lead int64
	Taps, Slopes []complex128
	Tap          kernel.Type
	// Memory and Horizon are as for a FIR.
	Memory, Horizon int64
}

func (f Fractional) filters() int64 {
	if f.Slopes == nil {
		return f.Phases + 1
	}
	return f.Phases
}

// Depth returns how many inputs one output depends on.
func (f Fractional) Depth() int64 { return kernel.CeilDiv(int64(len(f.Taps)), f.filters()) }

// Newest returns the last input that an output depends on.
func (f Fractional) Newest(n int64) int64 { return f.At(n).Whole/f.Phases + f.Lead }

func (f Fractional) Form(at kernel.Site) kernel.Form {
	filters, depth := f.filters(), f.Depth()
	// The CPU vectorises along one filter's taps. On a GPU, neighbouring lanes read the same tap of different filters.
	defines := kernel.Defines{"PHASES": f.Phases, "Tap": f.Tap.Name, "AT_ONCE": 8, "TAP(phase, k)": "((phase) * depth + (k))"}
	filter, across, along := "in_strands", depth, int64(1)
	if at.Device.Wide {
		defines["AT_ONCE"], defines["TAP(phase, k)"] = 4, "((k) * FILTERS + (phase))"
		across, along = 1, filters
	} else if f.Tap == kernel.F32 && at.In[0] == at.Out {
		filter, defines["PARTS"] = "in_eights", at.Out.Size/4
	}
	defines["FILTERS"] = filters
	oldestFirst := func(name string, taps []complex128) kernel.Arg {
		table := make([]complex128, filters*depth)
		for i, tap := range taps {
			table[int64(i)%filters*across+(depth-1-int64(i)/filters)*along] = tap
		}
		return kernel.Table(name, f.Tap, table)
	}
	args := []kernel.Arg{
		kernel.Integer("origin", f.Origin),
		kernel.Integer("start", f.Start.Whole), kernel.Integer("start_fraction", int64(f.Start.Fraction)),
		kernel.Integer("step", f.Step.Whole), kernel.Integer("step_fraction", int64(f.Step.Fraction)),
		kernel.Const(f.Lead), kernel.Integer("horizon", f.Horizon), kernel.Integer("depth", depth), oldestFirst("taps", f.Taps),
	}
	if f.Slopes != nil {
		args = append(args, oldestFirst("slopes", f.Slopes))
	}
	file := kernels.File("fractional").After(kernels.File(filter)).After(kernels.File("nearest_filters"))
	return Indexed{
		Func: Func{File: file, Args: args, Defines: defines},
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(f.Newest(out.Lo)-(depth-1), f.Horizon), Hi: f.Newest(out.Hi-1) + 1}
		},
		// A setter may raise the rate or the depth at any time, so Reads keeps the steps before this one from fusing with it.
		Reads: math.MaxInt, Retain: max(f.Memory-(depth-1), 0),
	}.Form(at)
}

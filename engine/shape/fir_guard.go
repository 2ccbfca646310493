package shape

import (
	"cmp"
	"math/cmplx"
	"slices"

	"gocuda/engine/kernel"
)

const (
	// stretchInputs is the length of the stretches of input whose levels fir_guard.cu measures.
	stretchInputs = 16
	// guardBytes is the most shared memory that a Guard takes on a GPU.
	guardBytes = 5*points/stretchInputs*4 + (points/16+16)*8
	// The weights add up to totalWeight. Times any level from the smallest float up to wildLevel, they stay in range.
	totalWeight, wildLevel = 0x1p20, 0x1p100
	// clickSlack is how many times smaller than its neighbours a tap may be, before an impulse under it is summed directly.
	clickSlack = 16
)

// gain returns Σ |tap|.
func gain(taps []complex128) (sum float64) {
	for _, tap := range taps {
		sum += cmplx.Abs(tap)
	}
	return sum
}

// guardable reports whether the guard can work: the taps are finite and cover a whole stretch, and a transform has several.
func (f FIR) guardable() bool {
	return f.Depth() >= 2*stretchInputs && points/(stretchInputs*f.phases()) >= 8 && gain(f.Taps) < wildLevel
}

// guard adds the tables that fir_guard.cu reads. The taps come padded to whole parts of span taps.
func (f FIR) guard(form *kernel.Form, taps []complex128, span, vector int64) {
	stretch, total := stretchInputs*f.phases(), gain(taps)
	weigh := func(taps []complex128) float64 {
		if total == 0 {
			return 0
		}
		return gain(taps) / total * totalWeight
	}
	var weights, partWeights, planes []complex128
	for ; len(taps) > 0; taps = taps[span:] {
		part := taps[:span]
		partWeights = append(partWeights, complex(weigh(part), 0))

		// Each stretch of taps gets a pair: its weight, and the lowest floor from two stretches before it to one after.
		// An impulse meets a single tap, so a floor is at most the weight of a stretch of its smallest tap, times clickSlack.
		sums, floors := []float64{}, []float64{0, 0}
		for k := int64(0); k < span; k += stretch {
			taps := part[k:min(k+stretch, span)]
			smallest := slices.MinFunc(taps, func(a, b complex128) int { return cmp.Compare(cmplx.Abs(a), cmplx.Abs(b)) })
			sums = append(sums, weigh(taps))
			floors = append(floors, min(weigh(taps), clickSlack*float64(stretch)*weigh([]complex128{smallest})))
		}
		floors = append(floors, 0)
		for k, sum := range sums {
			weights = append(weights, complex(sum, slices.Min(floors[k:k+4])))
		}

		// The direct sums read vectors of taps, which may begin or end in a margin.
		margin := make([]complex128, vector)
		planes = f.appendPlanes(planes, slices.Concat(margin, part, margin))
	}
	form.Defines["STRETCH"], form.Defines["TAP_PARTS"], form.Defines["TAP_PLANE"] = stretch, f.Tap.Size/4, span+2*vector
	form.Fields = append(form.Fields, fieldsOf(
		kernel.Float("wild", wildLevel/max(total, 1)), kernel.Table("weights", kernel.CF32, weights),
		kernel.Table("part_weights", kernel.F32, partWeights), kernel.Table("taps", kernel.F32, planes))...)
}

package channels

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// largestWalk limits a walk's bound, and the standard deviation of its steps.
const largestWalk = 0x1p57

// walks returns a row of integers for each tick, with a random walk from zero for each of the steps' standard deviations.
// All are clipped to ±bound.
func walks(b *family.Builder, seed int64, bound float64, deviations ...float64) family.Stream {
	ofSixteenBytes := math.Sqrt(16 * (256*256 - 1) / 12)
	width, scales := int64(len(deviations)), make([]complex128, len(deviations))
	for i, deviation := range deviations {
		scales[i] = complex(math.Round(min(deviation, largestWalk)/ofSixteenBytes), 0)
	}
	step := shape.Call(kernels.File("random_walk").WithRandom(),
		kernel.Index, kernel.Integer("first", b.EarlierRuns*width), kernel.Integer("seed", seed), kernel.Cycle("scales", kernel.I64, scales))
	return b.Apply(shape.BoundedSum{Bound: int64(min(bound, largestWalk)), Width: width}, kernel.I64, b.Apply(shape.Map(step), kernel.I64))
}

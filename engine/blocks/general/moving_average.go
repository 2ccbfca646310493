package general

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	// averageMemory is the least number of past elements that are kept, so that a longer window finds real history.
	averageMemory  = 1 << 16
	maxWindowBytes = 1 << 30
)

var _ = family.Register(family.Family{
	Stock: "blocks.moving_average",
	Doc: `Sums the last length items, and scales the sum. Integers wrap. A long window costs little more than a short one.

	y[n] = scale · (x[n − length + 1] + … + x[n])`,
	Differs: "Each sum holds its own window alone. Stock's running sum keeps a NaN, and the rounding of a strong burst, for " +
		"up to max_iter items more. A new length keeps the stream's alignment and count, where stock shifts it. It starts " +
		"on the last 65,536 elements, or as many as the old window spanned; older ones count as zero.",
	Variants: family.Suffixes("cc ff ii ss"),
	Params: []family.Param{
		{
			Name: "length", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1 << 24}, Get: "length", Set: "set_length_and_scale",
			Doc: "Items in each sum.",
		},
		{Name: "scale", Type: family.In, Get: "scale", Set: "set_length_and_scale", Doc: "The factor: 1 / length for a mean."},
		{
			Name: "max_iter", Type: kernel.I32, Range: &family.Range{Min: 1, Max: math.MaxInt32}, Default: 4096,
			Doc: "Accepted as in stock, and not used.",
		},
		family.Vlen,
	},
	Base: "averages.MovingAverage", Methods: []string{"set_length(length)", "set_scale(scale)"},
	Companions: []family.Companion{{
		ID: "blocks_moving_average_xx", Label: "Moving Average", Category: family.LevelControllers,
		Fields: []family.Field{{For: "length", Default: "1000"}, {For: "scale", Default: "1"}, {For: "max_iter", Default: "4000"}},
	}},
	Build: func(b *family.Builder) {
		length, width := b.Int("length"), b.Int("vlen")
		if length*width*b.In.Size > maxWindowBytes {
			b.Refuse("length must span at most %d bytes, got %d items of %d", maxWindowBytes, length, width*b.In.Size)
		}
		b.History = length
		sum := family.Carry(b, "sum", func(last shape.Sliding) shape.Sliding {
			next := shape.Sliding{Func: shape.Sum(), First: 1 - length, Len: length, Width: width, Memory: averageMemory / width}
			if next.Horizon = shape.NoHorizon; b.Start.Ticks > 0 {
				next.Horizon = max(last.Horizon, b.Start.Ticks-max(last.Memory, last.Len-1))
			}
			return next
		})
		b.Output(b.Apply(multiplyBy(b.Arg("scale")), b.Out, b.Apply(sum, b.Out, b.Input(b.In, width))), width)
	},
})

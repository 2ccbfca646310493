package filter

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// The variants are two families, because in stock only the real one has a default for long_form.
var (
	_ = dcBlocker("cc", nil, family.Companion{
		ID: "dc_blocker_xx", Label: "DC Blocker", Category: family.Filters,
		Types:  []family.Choice{{Option: "cc", Twin: "dc_blocker_cc"}, {Option: "ff", Twin: "dc_blocker_ff"}},
		Fields: []family.Field{{For: "D", ID: "length", Label: "Length", Default: "32"}},
	})
	_ = dcBlocker("ff", true)
)

func dcBlocker(suffix string, longForm any, companions ...family.Companion) *family.Family {
	return family.Register(family.Family{
		Stock: "filter.dc_blocker",
		Doc: `Removes the mean, with linear phase. Here mean is a moving average of D samples.

	short form: y[n] = x[n − (D − 1)] − mean(mean(x))[n]
	long form:  y[n] = x[n − 2·(D − 1)] − mean(mean(mean(mean(x))))[n]`,
		Differs:  "It does not drift, and it recovers from a NaN. Stock's running sums keep every rounding, and a NaN, for ever.",
		Variants: family.Suffixes(suffix),
		Params: []family.Param{
			{Name: "D", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxTaps}, Doc: "Samples in each mean."},
			{Name: "long_form", Type: family.Bool, Default: longForm, Doc: "Whether to narrow the notch, at twice the delay."},
		},
		Base: "averages.DcBlocker", Methods: []string{"group_delay()"},
		Companions: companions,
		Build:      buildDCBlocker,
	})
}

func buildDCBlocker(b *family.Builder) {
	length, means := b.Int("D"), int64(2)
	if b.Bool("long_form") {
		means = 4
	}
	span := means * (length - 1)
	x := b.Apply(shape.PrependLastRun{Len: span}, b.Out, b.Input(b.In, 1))
	sum := x
	for range means {
		sum = b.Apply(shape.Sliding{Func: shape.Sum(), Len: length, Width: 1}, b.Out, sum)
	}
	scale := kernel.Float("scale", math.Pow(float64(length), -float64(means)))
	middle := b.Apply(shape.Shift{By: span / 2}, b.Out, x)
	b.Output(b.Apply(shape.Map(shape.Call(kernels.File("dc_blocker"), scale)), b.Out, middle, sum), 1)
}

package channels

import (
	"math"

	"gocuda/engine/blocks/filter"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// rateBits is the precision of an offset, as a fraction of the sample rate. Half of the rate is then the largestWalk.
const rateBits = 58

const impairmentModels family.Category = "Impairment Models"

const (
	offsetDoc = `

The offset starts at 0. At each input it takes a random step, close to Gaussian, and is clipped to ±max_dev_hz. A seed
gives the same walk on every device, and a restart goes on with it.`

	offsetDiffers = "The walk has stock's statistics, but not its steps. Both deviations count as at most half the sample rate. " +
		"A new sample rate keeps the present offset as a share of the rate."
)

var (
	positive    = &family.Range{Min: 1e-30, Max: math.MaxFloat64}
	notNegative = &family.Range{Min: 0, Max: math.MaxFloat64}

	offsetParams = []family.Param{
		{
			Name: "sample_rate_hz", Type: kernel.F64, Range: positive, Get: "samp_rate", Set: "set_samp_rate", SetArg: "_rate",
			Doc: "The sample rate.",
		},
		{
			Name: "std_dev_hz", Type: kernel.F64, Range: notNegative, Get: "std_dev", Set: "set_std_dev", SetArg: "_dev",
			Doc: "The standard deviation of each step.",
		},
		{
			Name: "max_dev_hz", Type: kernel.F64, Range: notNegative, Get: "max_dev", Set: "set_max_dev", SetArg: "_dev",
			Doc: "The greatest offset.",
		},
		{Name: "noise_seed", Type: kernel.F64, Range: family.Finite, Default: 0, Doc: "Picks the walk."},
	}

	seedField = family.Field{For: "noise_seed", ID: "seed", Label: "Seed", Type: "int", Default: "0"}
)

func offsetCompanion(id, label string) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: impairmentModels,
		Fields: []family.Field{
			{For: "sample_rate_hz", ID: "srate", Label: "Sample Rate", Default: "samp_rate"},
			{For: "std_dev_hz", ID: "stdev", Label: "Step Deviation (Hz)", Default: "0.01"},
			{For: "max_dev_hz", ID: "maxdev", Label: "Max Offset (Hz)", Default: "1e3"}, seedField,
		},
	}}
}

// offsets returns the offset at each input.
func offsets(b *family.Builder) family.Stream {
	perHertz := math.Ldexp(1/b.Float("sample_rate_hz"), rateBits)
	return walks(b, int64(math.Mod(b.Float("noise_seed"), 0x1p62)), b.Float("max_dev_hz")*perHertz, b.Float("std_dev_hz")*perHertz)
}

func offsetCall(file kernel.File, args ...kernel.Arg) shape.Func {
	return shape.Func{File: file, Args: args, Defines: kernel.Defines{"RATE_BITS": rateBits, "TAPS": filter.MMSETaps, "STEPS": filter.MMSESteps}}
}

var _ = family.Register(family.Family{
	Stock: "channels.cfo_model",
	Doc: `Shifts a stream by a carrier frequency offset that wanders.

	y[n] = x[n] · exp(2πj · (offset[0] + … + offset[n]) / sample_rate_hz)` + offsetDoc,
	Differs: offsetDiffers + " The phase is summed in 64-bit fixed point, and its sine comes from no table. " +
		"std_dev() is right from the start, where stock's is undefined until it is set.",
	Variants:   family.Only(kernel.CF32, kernel.CF32),
	Params:     offsetParams,
	Companions: offsetCompanion("channels_cfo_model", "CFO Model"),
	Build: func(b *family.Builder) {
		x, steps := b.Input(b.In, 1), b.Apply(shape.Map(offsetCall(kernels.File("carrier_step"))), kernel.U64, offsets(b))
		phase := b.Apply(shape.Running(shape.Sum()), kernel.U64, steps)
		b.Effort = 10
		b.Output(b.Apply(shape.Map{File: kernels.File("cfo_model")}, b.Out, x, phase), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "channels.sro_model",
	Doc: `Resamples a stream by a sample rate offset that wanders, with the interpolator of mmse_resampler.

	outputs for each input = 1 − offset[n] / sample_rate_hz` + offsetDoc,
	Differs: offsetDiffers + " Stock steps at each output, and takes 1 + offset / sample_rate_hz inputs for it, which is the same " +
		"to first order. The twin gives every output that its input determines, where stock drops a tail. " +
		"Tags stay beside their samples, where stock's keep their offsets.",
	Variants:   family.Only(kernel.CF32, kernel.CF32),
	Params:     append([]family.Param{filter.MMSETable}, offsetParams...),
	Base:       "mmse.Interpolating",
	Example:    family.Values{filter.MMSETable.Name: filter.BlankMMSETable},
	Companions: offsetCompanion("channels_sro_model", "SRO Model"),
	Build:      buildSampleRateOffset,
})

// buildSampleRateOffset sums the output's clock over the inputs. An output lies wherever that passes a whole number.
func buildSampleRateOffset(b *family.Builder) {
	const slots = 2
	x, steps := b.Input(b.In, 1), b.Apply(shape.Map(offsetCall(kernels.File("clock_step"), kernel.Index)), kernel.U64, offsets(b))
	clock := b.Apply(shape.Running(shape.Sum()), kernel.U64, steps)
	footprint := func(port int, out kernel.Span) kernel.Span {
		span := out.Rows(slots)
		if port == 2 {
			span.Lo -= filter.MMSETaps - 1
		}
		return span
	}
	forSlots := func(name string, args ...kernel.Arg) shape.Indexed {
		return shape.Indexed{Func: offsetCall(kernels.File(name).After(kernels.File("clock_wait")), args...), Footprint: footprint, Reads: 8}
	}
	used := b.Apply(forSlots("slot_is_used"), kernel.U8, clock, steps)
	samples := b.Apply(forSlots("sro_model", kernel.Table("table", kernel.F32, b.List(filter.MMSETable.Name))), b.Out, clock, steps, x)
	b.Gated(1, 1, slots)
	b.Effort, b.DataDependent.TagDelay = 20, filter.MMSETaps-1
	b.Output(b.Gate(used, samples), 1)
}

package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// memory is the least number of past samples that a filter keeps, so that longer taps start on true history.
const memory = 1 << 14

const longerTaps = "New taps of another length keep the stream's alignment and count, where stock shifts it. They start " +
	"on the last 16,384 samples, or as many as the old taps spanned; older ones count as zero."

var (
	decimation = family.Param{
		Name: "decimation", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation},
		Doc: "Inputs for each output.",
	}
	taps = family.Param{
		Name: "taps", Type: family.Tap, Length: &family.Range{Min: 1, Max: family.MaxTaps}, Get: "taps", Set: "set_taps",
		Doc: "The impulse response.",
	}
	delayField = family.Field{ID: "samp_delay", Label: "Sample Delay", Type: "int", Default: "0", Hide: "part"}
	delayCall  = []string{"declare_sample_delay(${samp_delay})"}
	decimField = family.Field{For: "decimation", ID: "decim", Default: "1"}
)

var _ = family.Register(family.Family{
	Stock: "filter.fir_filter",
	Doc: `Filters with a finite impulse response, and decimates.

	y[n] = Σ taps[k] · x[n · decimation − k]`,
	Differs:  longerTaps + " fir_filter_fsf rounds to nearest and saturates; stock wraps, and with an older VOLK truncates.",
	Variants: family.Suffixes("ccc ccf fcc fff fsf scc"),
	Inherits: family.Decimator,
	Params:   []family.Param{settableDecimation, taps},
	Companions: append(designedFIRs(), family.Companion{
		ID: "fir_filter_xxx", Label: "Decimating FIR Filter", Category: family.Filters,
		Fields: []family.Field{decimField, delayField}, After: delayCall,
	}),
	Build: func(b *family.Builder) { b.Through(fir(b), 1) },
})

// fir sets the pace of a block that has the parameters decimation and taps, and returns its filter.
func fir(b *family.Builder) shape.FIR {
	b.History = int64(b.Value("taps").Len())
	return withTaps(b, shape.FIR{Decimation: b.Int("decimation"), Advance: decimate(b)})
}

// withTaps gives a filter the parameter taps, and as much of the past as the filter before it has kept.
func withTaps(b *family.Builder, f shape.FIR) shape.FIR {
	f.Taps, f.Tap, f.Memory = b.List("taps"), b.Tap, memory
	return family.Carry(b, "fir", func(last shape.FIR) shape.FIR {
		if f.Horizon = shape.NoHorizon; b.Start.Ticks > 0 {
			f.Horizon = max(last.Horizon, f.Newest(b.Start.Ticks)-max(memory, last.Depth()-1))
		}
		return f
	})
}

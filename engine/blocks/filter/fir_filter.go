package filter

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// memory is the least number of past samples that a filter keeps, so that longer taps start on true history.
const memory = 1 << 14

const longerTaps = "New taps of another length keep the stream's alignment and count, where stock shifts it. They start " +
	"on the last 16,384 samples, or as many as the old taps spanned; older ones count as zero."

var (
	decimation = block.Param{
		Name: "decimation", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxDecimation},
		Doc: "Inputs for each output.",
	}
	taps = block.Param{
		Name: "taps", Type: block.Tap, Length: &block.Range{Min: 1, Max: block.MaxTaps}, Get: "taps", Set: "set_taps",
		Doc: "The impulse response.",
	}
	delayField = block.Field{ID: "samp_delay", Label: "Sample Delay", Type: "int", Default: "0", Hide: "part"}
	delayCall  = []string{"declare_sample_delay(${samp_delay})"}
	decimField = block.Field{For: "decimation", ID: "decim", Default: "1"}
)

var _ = block.Register(block.Family{
	Stock: "filter.fir_filter",
	Doc: `Filters with a finite impulse response, and decimates.

	y[n] = Σ taps[k] · x[n · decimation − k]`,
	Differs:  longerTaps + " fir_filter_fsf rounds to nearest and saturates; stock wraps, and with an older VOLK truncates.",
	Variants: block.Suffixes("ccc ccf fcc fff fsf scc"),
	Inherits: block.Decimator,
	Params:   []block.Param{settableDecimation, taps},
	Companions: append(designedFIRs(), block.Companion{
		ID: "fir_filter_xxx", Label: "Decimating FIR Filter", Category: block.Filters,
		Fields: []block.Field{decimField, delayField}, After: delayCall,
	}),
	Build: func(b *block.Builder) { b.Through(fir(b), 1) },
})

// fir sets the pace of a block that has the parameters decimation and taps, and returns its filter.
func fir(b *block.Builder) shape.FIR {
	b.History(int64(len(b.List("taps"))))
	return withTaps(b, shape.FIR{Decimation: b.Int("decimation"), Advance: decimate(b)})
}

// withTaps gives a filter the parameter taps, and as much of the past as the filter before it has kept.
func withTaps(b *block.Builder, f shape.FIR) shape.FIR {
	f.Taps, f.Tap, f.Memory = b.List("taps"), b.Tap, memory
	return block.Remember(b, "fir", func(last shape.FIR) shape.FIR {
		if f.Horizon = shape.NoHorizon; b.At() > 0 {
			f.Horizon = max(last.Horizon, f.Newest(b.At())-max(memory, last.Depth()-1))
		}
		return f
	})
}

package filter

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// memory is the least number of past samples that a filter keeps, so that longer taps start on true history.
const memory = 1 << 14

const tapChange = "New taps of another length keep the stream's alignment and count, where stock shifts it. They start " +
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
	decimField = block.Field{For: "decimation", ID: "decim", Default: "1"}
)

var _ = block.Register(block.Family{
	Stock: "filter.fir_filter",
	Doc: `Filters with a finite impulse response, and decimates.

	y[n] = Σ taps[k] · x[n · decimation − k]`,
	Differs:  tapChange + " fir_filter_fsf rounds to nearest and saturates; stock wraps, and with an older VOLK truncates.",
	Variants: block.Suffixes("ccc ccf fcc fff fsf scc"),
	Params:   []block.Param{decimation, taps},
	Companions: []block.Companion{{
		ID: "fir_filter_xxx", Label: "Decimating FIR Filter", Category: block.Filters,
		Fields: []block.Field{
			decimField, {ID: "samp_delay", Label: "Sample Delay", Type: "int", Default: "0", Hide: "part"},
		},
		After: []string{"declare_sample_delay(${samp_delay})"},
	}},
	Build: func(b *block.Builder) { b.Through(fir(b), 1) },
})

// fir sets the pace of a block that has the parameters decimation and taps, and returns its filter.
func fir(b *block.Builder) shape.FIR {
	f := shape.FIR{Decimation: b.Int("decimation"), Taps: b.List("taps"), Tap: b.Tap, Memory: memory}
	b.Decimate(f.Decimation)
	b.History(int64(len(f.Taps)))
	f.Horizon = block.Remember(b, "horizon", func(last int64) int64 {
		if b.At() == 0 {
			return 0
		}
		return max(last, b.At()*f.Decimation-max(memory, int64(len(b.Before("taps"))-1)))
	})
	return f
}

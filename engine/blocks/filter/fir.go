package filter

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// memory is the least number of past samples that a filter keeps, so that longer taps find real history, and not zeros.
const memory = 1 << 14

const longerTaps = "New taps of another length keep the stream's alignment and count, where stock shifts it. They start " +
	"on the last 16,384 samples, or as many as the old taps spanned; older ones count as zero."

const resamplerDiffers = longerTaps + " The fsf variant rounds to nearest and saturates."

var (
	decimation = family.Param{
		Name: "decimation", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxDecimation},
		Doc: "Inputs for each output.",
	}
	interpolation = family.Param{
		Name: "interpolation", Type: kernel.I64, Range: &family.Range{Min: 1, Max: family.MaxTaps}, Doc: "Outputs for each input.",
	}
	interpField = family.Field{For: "interpolation", ID: "interp", Default: "1"}
	taps        = family.Param{
		Name: "taps", Type: family.Tap, Length: &family.Range{Min: 1, Max: family.MaxTaps}, Get: "taps", Set: "set_taps",
		Doc: "The impulse response.",
	}
	delayField = family.Field{ID: "samp_delay", Label: "Sample Delay", Type: "int", Default: "0", Hide: "part"}
	delayCall  = []string{"declare_sample_delay(${samp_delay})"}
	decimField = family.Field{For: "decimation", ID: "decim", Default: "1"}
)

// settableDecimation is for a filter whose inherited set_decimation takes effect.
var settableDecimation = func() family.Param {
	p := decimation
	p.Set = family.Decimator.Setter
	return p
}()

// fir sets the rate of a block that has the parameters decimation and taps, and returns its filter.
func fir(b *family.Builder) shape.FIR {
	b.History = int64(b.Value("taps").Len())
	return withTaps(b, shape.FIR{Decimation: b.Int("decimation"), Advance: decimate(b)})
}

// withTaps gives a filter the parameter taps, and a Horizon at the oldest input that the previous recipe has kept.
func withTaps(b *family.Builder, f shape.FIR) shape.FIR {
	f.Taps, f.Tap, f.Memory = b.List("taps"), b.Tap, memory
	return family.Carry(b, "fir", func(last shape.FIR) shape.FIR {
		if f.Horizon = shape.NoHorizon; b.Start.Ticks > 0 {
			f.Horizon = max(last.Horizon, f.Newest(b.Start.Ticks)-max(memory, last.Depth()-1))
		}
		return f
	})
}

// padTaps fills the last row of taps with zeros, as stock's getter shows them, and returns the number of rows.
func padTaps(b *family.Builder) int64 {
	taps, phases := b.List("taps"), b.Int("interpolation")
	depth := kernel.CeilDiv(int64(len(taps)), phases)
	b.Amend("taps", slices.Concat(taps, make([]complex128, depth*phases-int64(len(taps)))))
	return depth
}

// stretch is a part of a run with one decimation. It begins at output at, and at input origin.
type stretch struct {
	at, origin, decimation int64
	before                 *stretch
}

// required is the block's Rate.Required. It covers earlier stretches too, since the engine may have committed outputs in
// them that it has not yet published.
func (s *stretch) required(_ int, outputs int64) int64 {
	for outputs < s.at {
		s = s.before
	}
	return s.origin + (outputs-s.at)*s.decimation
}

// decimate sets the rate from the parameter decimation. Output n then lies at input n · decimation + advance, where advance
// is 0 until the decimation changes in mid-stream.
func decimate(b *family.Builder) (advance int64) {
	by := b.Int("decimation")
	now := family.Carry(b, "stretch", func(last *stretch) *stretch {
		switch {
		case b.Start.Ticks == 0:
			return &stretch{decimation: by}
		case last.decimation != by:
			return &stretch{b.Start.Ticks, last.required(0, b.Start.Ticks), by, last}
		}
		return last
	})
	b.Decimate(by)
	b.Rate.Required = now.required
	return now.origin - now.at*by
}

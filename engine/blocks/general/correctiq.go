package general

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const meanStalls = "Its mean has double precision. Stock's stalls up to 0.6% short of a steady offset."

var _ = family.Register(family.Family{
	Stock: "blocks.correctiq",
	Doc: `Removes the spike at 0 Hz, by subtracting a slow mean.

	mean += 1e-5 · (x[n] − mean);  y[n] = x[n] − mean`,
	Differs:    meanStalls,
	Variants:   family.Only(kernel.CF32, kernel.CF32),
	Companions: []family.Companion{{ID: "blocks_correctiq", Label: "Remove DC Spike", Category: family.IQCorrection}},
	Build: func(b *family.Builder) {
		x := b.Input(b.In, 1)
		b.Output(b.Apply(shape.Map{File: kernels.File("correctiq")}, b.Out, x, slowMean(b, x)), 1)
	},
})

func slowMean(b *family.Builder, x family.Stream) family.Stream {
	return b.Apply(shape.OnePole(kernel.CF32, float64(float32(1e-5)), 1), kernel.CF32, x)
}

var _ = family.Register(family.Family{
	Stock: "blocks.correctiq_auto",
	Doc: `Learns the offset at 0 Hz as correctiq does, and from then on subtracts that constant.

Either setter, or any message on rsync, makes it learn again from zero, and send the pair (syncing, true) on sync_start.
Once it has learnt, it sends a PDU on offsets, whose metadata has "real" and "imag".`,
	Differs: "It learns for exactly samp_rate · sync_window samples, or for one if that is 0; stock goes on to the end of its " +
		"call. The message on sync_start leaves with the next item, and nothing is logged. " + meanStalls,
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		{Name: "samp_rate", Type: kernel.F64, Range: &family.Range{Min: 0, Max: math.MaxFloat64}, Doc: "Samples in a second."},
		{Name: "freq", Type: kernel.F64, Get: "get_freq", Set: "set_freq", SetArg: "newValue", Doc: "The receiver's frequency. Only setting it matters."},
		{Name: "gain", Type: kernel.F32, Get: "get_gain", Set: "set_gain", SetArg: "newValue", Doc: "The receiver's gain. Only setting it matters."},
		{Name: "sync_window", Type: kernel.F32, Range: &family.Range{Min: 0, Max: math.MaxFloat32}, Doc: "Seconds for which it learns."},
		{Name: "resync", Type: family.Bool, Default: false, Hidden: true},
	},
	Messages: family.Handlers{"rsync": func(family.Message) ([]family.Change, error) {
		return []family.Change{{Values: family.Values{"resync": family.Number(1)}}}, nil
	}},
	Publishes: []string{"sync_start", "offsets"},
	Companions: []family.Companion{{
		ID: "blocks_correctiq_auto", Label: "Remove DC Spike AutoSync", Category: family.IQCorrection,
		Fields: []family.Field{
			family.SampleRate("samp_rate"), {For: "sync_window", ID: "syncWindow", Label: "Learning Time (s)", Default: "2"},
			{For: "freq", Label: "Frequency"}, {For: "gain", Label: "Upstream Gain"},
		},
	}},
	Build: buildCorrectIQAuto,
})

func buildCorrectIQAuto(b *family.Builder) {
	if b.ResetState = b.Changed("freq") || b.Changed("gain") || b.Changed("resync"); b.ResetState {
		b.Publish("sync_start", family.Pair{First: "syncing", Second: true})
	}
	left := family.Carry(b, "left", func(left int64) int64 {
		if b.Initial() || b.ResetState {
			return int64(min(max(b.Float("samp_rate")*b.Float("sync_window"), 1), float64(family.Never)))
		}
		return max(left-b.SinceChange.Ticks, 0)
	})
	// last is the index of the last sample that it learns from.
	last := kernel.Integer("last", b.Start.Ticks+left-1)
	apply := func(name string, out kernel.Type, in ...family.Stream) family.Stream {
		return b.Apply(shape.Map(shape.Call(kernels.File(name), kernel.Index, last)), out, in...)
	}
	x := b.Input(b.In, 1)
	mean := slowMean(b, x)
	held := b.Apply(shape.Running(shape.Sum()), kernel.CF32, apply("only_at", kernel.CF32, mean))
	b.OnEvent(apply("is_at", kernel.U8, mean), mean, 2, func(_ int64, offset []float64) []family.Tag {
		offsets := family.Dictionary{{First: "imag", Second: offset[1]}, {First: "real", Second: offset[0]}}
		return []family.Tag{b.Publication("offsets", family.Pair{First: offsets})}
	})
	b.Output(apply("correctiq_auto", b.Out, x, mean, held), 1)
}

var _ = family.Register(family.Family{
	Stock: "blocks.correctiq_man",
	Doc: `Adds a constant offset.

	y[n] = x[n] + real + j · imag

A number on the port set_real or set_imag, bare or as the second half of a pair, sets that part.`,
	Differs:  "A message may also hold an integer, or a dictionary with the key real or imag. Stock ignores those.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		{Name: "real", Type: kernel.F32, Range: family.Finite, Get: "get_real", Set: "set_real", SetArg: "newValue", Doc: "Added to I."},
		{Name: "imag", Type: kernel.F32, Range: family.Finite, Get: "get_imag", Set: "set_imag", SetArg: "newValue", Doc: "Added to Q."},
	},
	Messages: family.Handlers{"set_real": family.Sets("real", "real"), "set_imag": family.Sets("imag", "imag")},
	Companions: []family.Companion{{
		ID: "blocks_correctiq_man", Label: "IQ Correction Manual Offset", Category: family.IQCorrection,
		Fields: []family.Field{{For: "real", Label: "Real (I)", Default: "0.0"}, {For: "imag", Label: "Imag (Q)", Default: "0.0"}},
	}},
	Build: func(b *family.Builder) {
		b.Through(addConst(kernel.Scalar("k", kernel.CF32, complex(b.Float("real"), b.Float("imag")))), 1)
	},
})

package general

import (
	"fmt"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	// peakSlots is the most items that a detector gives for one input, as it catches up after a peak.
	peakSlots = 2
	// peak_detector holds back fewer than peakHorizon items. A default buffer of complex items has 8,191 places, so one
	// that waits for the detector still has room for the 4,096 that its writer may need at once.
	peakHorizon   = 4096
	maxPeakWindow = 1 << 16
)

const heldPeaks = "Items from the highest so far on wait until it is decided, and then leave two for each input. " +
	"Those that wait at stop() or lock() are lost. A branch that joins the output must buffer as many, or the flowgraph " +
	"stalls. A default buffer serves for 4,095 items of up to 8 bytes; beyond that, use set_min_output_buffer."

func peakFactor(name string, initial any, doc string) family.Param {
	return family.Param{Name: name, Type: kernel.F32, Default: initial, Get: name, Set: "set_" + name, SetArg: "thr", Doc: doc}
}

func peakLookAhead(initial int, bounds *family.Range, doc string) family.Param {
	return family.Param{
		Name: "look_ahead", Type: kernel.I32, Range: bounds, Default: initial, Get: "look_ahead", Set: "set_look_ahead", SetArg: "look", Doc: doc,
	}
}

var peakAlpha = family.Param{
	Name: "alpha", Type: kernel.F32, Range: family.Finite, Default: 0.001, Get: "alpha", Set: "set_alpha",
	Doc: "The weight of each new sample in the mean.",
}

var _ = family.Register(family.Family{
	Stock: "blocks.peak_detector",
	Doc: `Gives 1 at the highest sample of each excursion above the running mean, and 0 elsewhere.

	mean += alpha · (x[n] − mean)

An excursion begins with a sample above threshold_factor_rise · mean. It ends before one that is neither its highest so
far nor above threshold_factor_fall · mean.`,
	Differs: fmt.Sprintf("Its peaks do not depend on how the stream is cut into calls. Stock loses a peak whose excursion outlasts "+
		"the call, and averages the samples after it twice. This loses one only if the excursion goes on for %d items after it, "+
		"or to the stream's end. %s", peakHorizon-1, heldPeaks),
	Variants: family.Suffixes("fb ib sb"),
	Params: []family.Param{
		peakFactor("threshold_factor_rise", 0.25, "The multiple of the mean that begins an excursion."),
		peakFactor("threshold_factor_fall", 0.4, "The multiple of the mean that ends it."),
		peakLookAhead(10, nil, "Not used, as in stock."),
		peakAlpha,
	},
	Companions: []family.Companion{{ID: "blocks_peak_detector_xb", Label: "Peak Detector", Category: family.PeakDetectors}},
	Build: func(b *family.Builder) {
		step := classed("peak_detector", b.In, kernel.Index, kernel.Integer("end", b.InputEnd()),
			b.Arg("threshold_factor_rise"), b.Arg("threshold_factor_fall"), b.Arg("alpha"))
		step.Defines["HORIZON"] = peakHorizon
		search := []kernel.Variable{{Name: "open"}, {Name: "rest"}, {Name: "peaks", Len: peakHorizon / 16}}
		slots := findPeaks(b, b.Input(b.In, 1), step, search, kernel.U8, peakHorizon)
		b.Output(givePeaks(b, slots), 1)
	},
})

var _ = family.Register(family.Family{
	Stock: "blocks.peak_detector2",
	Doc: `Gives 1 at the highest sample of each window, and 0 elsewhere. A second output gives the running mean.

	mean += alpha · (x[n] − mean)

Outside a window, a sample above (1 + threshold_factor_rise) · mean begins one of look_ahead items.`,
	Differs: "It gives a window that the stream's end cuts short, with its peak; stock drops that. A setter lets an open " +
		"window finish, where stock searches it again, and the first of a shorter length may last until that one's peak has left. " +
		heldPeaks,
	Variants: family.Suffixes("fb"),
	Params: []family.Param{
		peakFactor("threshold_factor_rise", 7, "How far above the mean a window begins, in multiples of it."),
		peakLookAhead(1000, &family.Range{Min: 1, Max: maxPeakWindow}, "Items in a window."),
		peakAlpha,
	},
	Example: family.Values{"alpha": family.Number(0.01)},
	Companions: []family.Companion{{
		ID: "blocks_peak_detector2_fb", Label: "Peak Detector2", Category: family.PeakDetectors,
		Outputs: []family.Socket{{}, {Label: "debug", Type: "float", Optional: true}},
	}},
	Build: func(b *family.Builder) {
		step := classed("peak_detector2", b.In, kernel.Index, kernel.Integer("end", b.InputEnd()),
			kernel.Float("factor", 1+b.Float("threshold_factor_rise")), kernel.Float("length", b.Float("look_ahead")), b.Arg("alpha"))
		// Only the second output needs the items' ages, which a byte has no room for.
		x, slot := b.Input(b.In, 1), kernel.U8
		if b.Wiring.Outputs > 1 {
			slot = kernel.I32
		}
		slots := findPeaks(b, x, step, []kernel.Variable{{Name: "left"}, {Name: "due"}}, slot, maxPeakWindow)
		b.MixedOutputs(1, 2, func(port, _ int) family.Stream {
			if port == 0 {
				return givePeaks(b, slots)
			}
			return giveMeans(b, slots, x)
		}, family.Item{Type: b.Out, Width: 1}, family.Item{Type: kernel.F32, Width: 1})
	},
})

// findPeaks applies a detector's loop, which holds back at most so many items, and returns its slots. search is the
// detector's own state. Only the mean outlives a run.
func findPeaks(b *family.Builder, x family.Stream, step shape.Func, search []kernel.Variable, slot kernel.Type, most int64) family.Stream {
	b.Gated(1, 1, peakSlots)
	b.Tags.Policy, b.Tags.Move = family.AllToAll, nil // No item is dropped, so tags keep their offsets.
	b.Flush(most)

	state := append([]kernel.Variable{{Name: "mean"}, {Name: "waiting"}, {Name: "held"}, {Name: "top"}}, search...)
	if b.Start.Ticks == 0 {
		for _, v := range state[1:] {
			b.Assign(v.Name, 0)
		}
	}
	step.Defines["SLOTS"] = peakSlots
	return b.Feedback(shape.Feedback{Func: step, State: state, Width: peakSlots, Serial: true}, slot, b.Padded(x, 1))
}

func givePeaks(b *family.Builder, slots family.Stream) family.Stream {
	return b.Gate(slots, b.Apply(shape.Map{File: kernels.File("peak_in_slot")}, b.Out, slots))
}

// giveMeans returns the running mean at each item that is given.
func giveMeans(b *family.Builder, slots, x family.Stream) family.Stream {
	mean := shape.OnePole(kernel.F32, b.Float("alpha"), 1)
	mean.Taps[1] = complex(float64(1-float32(b.Float("alpha"))), 0) // as the loop rounds it
	lookUp := shape.Indexed{
		Func: shape.Call(kernels.File("mean_in_slot"), kernel.Const(peakSlots)),
		Footprint: func(port int, out kernel.Span) kernel.Span {
			ticks := out.Rows(peakSlots)
			return []kernel.Span{out, {Lo: ticks.Lo - maxPeakWindow, Hi: ticks.Hi}}[port]
		},
	}
	return b.Gate(slots, b.Apply(lookUp, kernel.F32, slots, b.Padded(b.Apply(mean, kernel.F32, x), 1)))
}

package digital

import (
	"math"
	"math/cmplx"
	"sync"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "gocuda.feedforward_symbol_sync",
	Doc: `Finds the symbol clock of a PSK or QAM signal behind its matched filter, and gives one sample for each symbol.

	τ = −arg(Σ |x[n]|² · exp(−2πj n / sps)) / 2π

It has no loop. It measures the clock's phase and rate in windows that overlap by half, and interpolates between their
middles. So it needs no time to lock, and depends neither on the signal's level nor on its carrier's phase. It follows a clock
that is off by up to 8 symbols in a window, and holds back one window at most. A tag moves to the nearest symbol.`,
	Variants: family.Suffixes("cc"),
	Params: []family.Param{
		{Name: "sps", Type: kernel.F64, Range: &family.Range{Min: 2, Max: 64}, Doc: "Samples in a symbol. It need not be a whole number."},
		{
			Name: "window", Type: kernel.I32, Range: &family.Range{Min: 256, Max: 1 << 16}, Default: 8192,
			Doc: "Symbols in each measurement. A weaker signal or a smaller roll-off needs more.",
		},
	},
	Example: family.Values{"sps": family.Number(2)},
	Companions: []family.Companion{{
		ID: "feedforward_symbol_sync_cc", Label: "Feedforward Symbol Sync", Category: family.Synchronizers,
		Fields: []family.Field{{For: "sps", Label: "Samples per Symbol", Default: "2"}},
	}},
	Build: buildFeedforwardSync,
})

const (
	// A window is summed in parts, each in strands for as many lanes. The parts are then added up for each trial of the drift.
	windowParts, partStrands, driftTrials = 32, 8, 128
	// Of two neighbouring windows, one holds alone if its line is so many times as strong.
	clearLead = 2
	// The interpolator has so many filters and taps. The place of filter 0 is that of its tap sincLead.
	sincFilters, sincTaps, sincLead = 32, 8, 3
)

// sincBank has the interpolator's filters, tap by tap, and one more for the next sample. Each is a sinc under a window like Kaiser's.
var sincBank = sync.OnceValue(func() kernel.Arg {
	taps := make([]complex128, sincTaps*(sincFilters+1))
	for i := range taps {
		t := float64(i/(sincFilters+1)-sincLead) - float64(i%(sincFilters+1))/sincFilters
		taps[i] = complex(kernel.Sinc(t)*math.Exp(4.2*(math.Sqrt(1-4*t*t/(sincTaps*sincTaps))-1)), 0)
	}
	return kernel.Table("filters", kernel.F32, taps)
})

// clockEstimate is what one window says of the clock.
type clockEstimate struct {
	middle int64
	// phase is in symbols, and whole if one lies in the middle. rate is the symbols in one sample.
	phase, rate float64
	// strength is that of the line, or 0 if the window had no signal.
	strength float64
}

func (e clockEstimate) phaseAt(sample int64) float64 {
	return e.phase + e.rate*float64(sample-e.middle)
}

// symbolClock is how far a run has come.
type symbolClock struct {
	// asked counts the windows that the device has been given.
	asked int64
	// The symbols up to sample at have been entered. There the clock is phase symbols past the last, and was estimated as last.
	at    int64
	phase float64
	last  clockEstimate
}

type feedforwardSync struct {
	*symbolClock
	estimates, symbols family.Stream
	sps                float64
	// part and hop are in samples. A window is two hops.
	part, hop int64
}

func buildFeedforwardSync(b *family.Builder) {
	s := feedforwardSync{symbolClock: family.PerRun(b, "clock", symbolClock{at: sincLead}), sps: b.Float("sps")}
	s.part = int64(math.Round(b.Float("window")*s.sps/(windowParts*partStrands))) * partStrands
	s.hop = s.part * windowParts / 2

	x := b.Input(b.In, 1)
	measure := shape.Call(kernels.File("measure_clock"), kernel.Integer("nominal", int64(kernel.Turns(1/s.sps))))
	measure.Defines = kernel.Defines{"PARTS": windowParts, "STRANDS": partStrands, "TRIALS": driftTrials, "PART": s.part}
	workspace := int64(8*windowParts*(2*partStrands+1) + 4*driftTrials)
	s.estimates = b.AboutPackets(shape.Packets{Func: measure, Whole: true, Workspace: workspace, Lanes: 256}, family.Item{Type: kernel.F32, Width: 3}, x)
	interpolate := shape.Call(kernels.File("feedforward_symbol_sync"), sincBank())
	interpolate.Defines = kernel.Defines{"FILTERS": sincFilters, "TAPS": sincTaps}
	s.symbols = b.ForPackets(shape.Packets{Func: interpolate}, family.Item{Type: b.Out, Width: 1}, x)
	b.Output(s.symbols, 1)
	in, out := family.Fraction(1 / s.sps)
	b.Frame(in, out, s.next)
}

func (s feedforwardSync) next(f *family.Framer) bool {
	in := &f.Inputs[0]
	window := kernel.Span{Lo: s.asked * s.hop, Hi: (s.asked+2)*s.hop + 2}
	end := in.Arrived - (sincTaps - sincLead)
	switch whole := f.Has(0, window.Hi); {
	case whole || in.Ended && s.asked == 0 && end > s.at:
		// A stream that is shorter than a window gets one all the same.
		s.asked, window.Hi = s.asked+1, min(window.Hi, in.Arrived)
		f.Ask(s.estimates, func(answer []byte) { s.follow(f, window.Lo+1+s.hop, answer) }, nil, window)
		return true
	case in.Ended && !f.Asking() && end > s.at:
		s.enter(f, end, s.last.rate*float64(end-s.at))
		return true
	}
	return false
}

// follow enters the symbols up to the middle of a window.
func (s feedforwardSync) follow(f *family.Framer, middle int64, answer []byte) {
	found := family.Floats(kernel.F32.Decode(answer))
	strength, angle := cmplx.Polar(complex(found[0], found[1]))
	last, now := s.last, clockEstimate{middle, angle/(2*math.Pi) + float64(s.hop)/s.sps, 1 / s.sps, strength}
	if strength > 0 {
		now.rate += found[2] / float64(s.part)
	}
	s.last = now
	switch end := min(middle, f.Inputs[0].Arrived-(sincTaps-sincLead)); {
	case s.at == sincLead:
		s.phase = now.phaseAt(s.at) - math.Floor(now.phaseAt(s.at))
		s.steer(f, end, now, now.rate)
	case now.strength >= clearLead*last.strength:
		// A signal has begun, and the last window knew nothing of its clock.
		s.steer(f, s.at+s.part, now, now.rate)
		s.steer(f, end, now, now.rate)
	case last.strength >= clearLead*now.strength:
		s.steer(f, end, last, last.rate)
	default:
		s.steer(f, end, now, (last.rate*last.strength+now.rate*now.strength)/(last.strength+now.strength))
	}
}

// steer enters the symbols up to a sample, and arrives there in phase with an estimate. A rate says how many whole ones they are.
func (s feedforwardSync) steer(f *family.Framer, end int64, to clockEstimate, rate float64) {
	symbols := rate * float64(end-s.at)
	s.enter(f, end, symbols+math.Remainder(to.phaseAt(end)-s.phase-symbols, 1))
}

// enter gives the symbols up to a sample, by which the clock has advanced by so many.
func (s feedforwardSync) enter(f *family.Framer, end int64, symbols float64) {
	count, period := math.Floor(s.phase+symbols), float64(end-s.at)/symbols
	first := (1 - s.phase) * period
	details := []int64{int64(first * 0x1p32), int64(period * 0x1p32)}
	made := f.Add(s.symbols, int64(count), details, kernel.Span{Lo: s.at - sincLead, Hi: end + sincTaps - sincLead})
	for _, tag := range f.Take(0, end-sincLead).Tags {
		f.Tag(tag.To(0, made.Lo+max(int64(math.Round((float64(tag.Offset-s.at)-first)/period)), 0)))
	}
	s.at, s.phase = end, s.phase+symbols-count
}

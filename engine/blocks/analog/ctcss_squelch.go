package analog

import (
	"math"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const maxToneFrame = 1 << 24

var _ = family.Register(family.Family{
	Stock: "analog.ctcss_squelch",
	Doc: `Mutes or drops audio that lacks a CTCSS tone.

	strength(f) = |Σ x[n] · exp(j · 2π · f · n / rate)| / len

It sums each frame of len samples. From the frame's last sample on it is open if the strength at freq is at least level,
and at least that at the standard tones on either side. Where there is no such tone, or freq is not one, a frequency 2% away
takes its place. Setting the frequency starts a new frame. The tags squelch_sob and squelch_eob mark where it opens and closes.`,
	Differs: "It stays in tune at any rate. Stock's recursion, in single precision, misses a tone of 100 Hz by several hertz " +
		"at 1 MS/s. " + gateDiffers,
	Variants: family.Suffixes("ff"),
	Params: []family.Param{
		{Name: "rate", Type: kernel.I32, Range: &family.Range{Min: 1, Max: math.MaxInt32}, Doc: "Samples in a second."},
		{Name: "freq", Type: kernel.F32, Range: family.Finite, Get: "frequency", Set: "set_frequency", SetArg: "frequency", Doc: "The tone, in Hz."},
		{Name: "level", Type: kernel.F32, Range: family.Finite, Get: "level", Set: "set_level", Doc: "Half the amplitude of the weakest tone that opens it."},
		{Name: "len", Type: kernel.I32, Range: &family.Range{Min: 0, Max: maxToneFrame}, Get: "len", Doc: "Samples in a frame. 0 stands for a tenth of a second."},
		squelchRamp(nil),
		squelchGate(nil),
		unmuted,
	},
	Example: family.Values{"rate": family.Number(8000), "freq": family.Number(100), "level": family.Number(0), "len": family.Number(800)},
	Base:    "squelch.ToneSquelch",
	Methods: []string{"squelch_range()"},
	Companions: []family.Companion{{
		ID: "analog_ctcss_squelch_ff", Label: "CTCSS Squelch", Category: family.LevelControllers,
		Fields: []family.Field{
			{For: "rate", Label: "Sample Rate", Type: "real", Default: "samp_rate"}, {For: "freq", Label: "Tone Frequency", Default: "100.0"},
			{For: "level", Default: "0.01"}, {For: "len", Label: "Length", Default: "0"}, {For: "ramp", Default: "0"},
			{For: "gate", Default: "False"},
		},
	}},
	Build: buildToneSquelch,
})

func buildToneSquelch(b *family.Builder) {
	length := b.Int("len")
	if length == 0 {
		if length = b.Int("rate") / 10; length < 1 || length > maxToneFrame {
			b.Refuse("with a len of 0, rate must be from 10 to %d, got %d", 10*maxToneFrame, b.Int("rate"))
			return
		}
		b.Derive("len", float64(length))
	}
	// The frames are laid end to end, without those that a new frequency cut short. Sample n is element n + lead of that
	// stream. A run's first frame may have begun in the run before.
	lead := family.Carry(b, "lead", func(lead int64) int64 {
		at := b.Context.At.Ticks + lead
		if b.Changed("freq") {
			at -= at % length
		} else if b.Context.Restart {
			at %= length
		}
		return at - b.Start.Ticks
	})
	x := b.Apply(shape.PrependLastRun{Len: length}, b.In, b.Input(b.In, 1))
	frames := b.Apply(shape.Shift{By: length - lead}, b.In, x)

	var sums []family.Stream
	for _, freq := range withGuardTones(b.Float("freq")) {
		phase := kernel.Oscillator{Step: kernel.Turns(freq / b.Float("rate"))}
		mixed := b.Apply(shape.Map(shape.Call(kernels.File("ctcss_mix"), phase.Arg())), kernel.CF32, frames)
		sums = append(sums, b.Apply(shape.Reduce{Func: shape.Sum(), Rows: length, Width: 1}, kernel.CF32, mixed))
	}
	judge := shape.Call(kernels.File("ctcss_squelch"), kernel.Float("scale", 1/float64(length)), b.Arg("level"))
	verdicts := b.Apply(shape.PrependLastRun{Len: 1}, kernel.F32, b.Apply(shape.Map(judge), kernel.F32, sums...))
	heard := b.Apply(holdVerdicts(lead+1, length), kernel.F32, verdicts)
	gateAndRamp(b, b.Apply(shape.Shift{By: length}, b.In, x), heard, 0.5)
}

// holdVerdicts returns y[n] = x[(n + lead) / length].
func holdVerdicts(lead, length int64) shape.Indexed {
	return shape.Indexed{
		Func:  shape.Call(kernels.File("ctcss_hold"), kernel.Integer("lead", lead), kernel.Const(length)),
		Reads: length,
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: out.Lo + lead, Hi: out.Hi + lead}.Rows(length)
		},
	}
}

// ctcssTones are the 38 standard tones, in Hz.
var ctcssTones = []float64{
	67, 71.9, 74.4, 77, 79.7, 82.5, 85.4, 88.5, 91.5, 94.8, 97.4, 100, 103.5, 107.2, 110.9, 114.8, 118.8, 123, 127.3,
	131.8, 136.5, 141.3, 146.2, 151.4, 156.7, 162.2, 167.9, 173.8, 179.9, 186.2, 192.8, 203.5, 210.7, 218.1, 225.7, 233.6, 241.8, 250.3,
}

// withGuardTones returns a frequency between the two that it must be stronger than.
func withGuardTones(freq float64) []float64 {
	below, above := 0.98*freq, 1.02*freq
	i := slices.IndexFunc(ctcssTones, func(tone float64) bool { return math.Abs(tone-freq) < 1e-3 })
	if i > 0 {
		below = ctcssTones[i-1]
	}
	if i >= 0 && i+1 < len(ctcssTones) {
		above = ctcssTones[i+1]
	}
	return []float64{below, freq, above}
}

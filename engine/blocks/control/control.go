// Package control is the second-order loop with which GNU Radio's carrier blocks track a phase and a frequency.
package control

import (
	"embed"
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// File defines advance and phasor, for a step whose State has the variables that Loop returns.
var File = Phasor.After(kernels.File("control"))

// Phasor turns a phase that has left the loop into a carrier.
var Phasor = kernels.File("phasor")

// Doc says what every such loop does.
const Doc = `

The loop adds beta · error to its frequency, and that plus alpha · error to its phase. Setting the bandwidth or the
damping factor sets alpha and beta. Frequencies are in radians a sample.`

// Differs says how closely every such loop follows stock.
const Differs = "Run across time, it stays within 3e-5 rad of the serial loop, and get_phase may differ by whole turns. " +
	"Where nothing corrects the phase, as in a silence, it may part from stock's by 5e-7 rad a sample until it locks again."

// Base is the class that has Methods.
const Base = "control.ControlLoop"

// Methods step the loop by hand.
var Methods = []string{"update_gains()", "advance_loop(error)", "phase_wrap()", "frequency_limit()"}

// Alphas and Betas hold all that DeriveGains can give, so that a setter takes whatever its getter has read.
var Alphas, Betas = &family.Range{Min: 0, Max: 2}, &family.Range{Min: 0, Max: 4}

// A phase cannot show a frequency beyond half a turn.
var frequencies = &family.Range{Min: -1e3, Max: 1e3}

// Bandwidth is the constructor's argument that every such loop has.
var Bandwidth = family.Param{
	Name: "loop_bw", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e18}, Get: "get_loop_bandwidth",
	Set: "set_loop_bandwidth", SetArg: "bw", Doc: "The loop's bandwidth, in radians a sample.",
}

// Limits returns max_freq and min_freq as arguments of the constructor.
func Limits() []family.Param {
	limit := func(name, doc string) family.Param {
		return family.Param{
			Name: name, Type: kernel.F32, Range: frequencies, Get: "get_" + name, Set: "set_" + name, SetArg: "freq", Doc: doc,
		}
	}
	return []family.Param{limit("max_freq", "The highest frequency."), limit("min_freq", "The lowest frequency.")}
}

// FixedLimits returns them for a block whose constructor does not take them.
func FixedLimits(most float64) []family.Param {
	limits := Limits()
	limits[0].Hidden, limits[0].Default, limits[1].Hidden, limits[1].Default = true, most, true, -most
	return limits
}

// Params returns the other parameters, which only setters reach.
func Params() []family.Param {
	hidden := func(name, method, argument string, bounds *family.Range, initial float64, doc string) family.Param {
		return family.Param{
			Name: name, Type: kernel.F32, Range: bounds, Default: initial, Hidden: true, Moves: name == "phase" || name == "freq",
			Get: "get_" + method, Set: "set_" + method, SetArg: argument, Doc: doc,
		}
	}
	return []family.Param{
		hidden("damping", "damping_factor", "df", &family.Range{Min: 1e-18, Max: 1e18}, float64(float32(math.Sqrt2/2)), "The damping factor."),
		hidden("alpha", "alpha", "alpha", Alphas, 0, "The gain from error to phase."),
		hidden("beta", "beta", "beta", Betas, 0, "The gain from error to frequency."),
		hidden("freq", "frequency", "freq", family.Finite, 0, "The frequency that the loop has found."),
		hidden("phase", "phase", "phase", family.Finite, 0, "The phase that the loop has found."),
		// Setting one of these adds to the loop's variable, whatever that is by then. Getting it gives what has yet to be added.
		{Name: "phase_nudge", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true, Moves: true},
		{Name: "freq_nudge", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true, Moves: true},
	}
}

// DeriveGains has alpha and beta follow the damping factor and the parameter that is the bandwidth.
func DeriveGains(b *family.Builder, bandwidth string) {
	if b.Initial() || b.Changed(bandwidth) || b.Changed("damping") {
		width, damping := b.Float(bandwidth), b.Float("damping")
		scale := 4 * width / float64(float32(1+2*damping*width+width*width))
		b.Derive("alpha", min(float64(float32(scale*damping)), Alphas.Max))
		b.Derive("beta", min(float64(float32(scale*width)), Betas.Max))
	}
}

// Loop brings the gains up to date. It returns the variables, and the argument "Control loop" that advance takes.
// The phase detector cannot tell apart so many phases in a turn.
func Loop(b *family.Builder, ambiguity int64) ([]kernel.Variable, kernel.Arg) {
	DeriveGains(b, "loop_bw")
	return LoopOfGains(b, ambiguity)
}

// LoopOfGains is Loop for a block that derives alpha and beta itself.
func LoopOfGains(b *family.Builder, ambiguity int64) ([]kernel.Variable, kernel.Arg) {
	if b.Changed("freq") {
		b.Assign("freq", max(min(b.Float("freq"), b.Float("max_freq")), b.Float("min_freq")))
	}
	if b.Changed("phase") {
		b.Assign("phase", math.Mod(b.Float("phase"), 2*math.Pi))
	}
	gains := kernel.Arg{
		Expr:   "control(state, n * WIDTH == p.from, p.phase_nudge, p.freq_nudge, p.alpha, p.beta, p.min_freq, p.max_freq)",
		Fields: append(nudge(b, "phase").Fields, nudge(b, "freq").Fields...),
	}
	for _, name := range []string{"alpha", "beta", "min_freq", "max_freq"} {
		gains.Fields = append(gains.Fields, b.Arg(name).Fields...)
	}
	const tolerance = 1e-5
	return []kernel.Variable{
		{Name: "phase", Tolerance: tolerance, Period: 2 * math.Pi / float64(ambiguity), Derotates: ambiguity > 1},
		// A gap in frequency adds up in the phase until alpha balances it.
		{Name: "freq", Tolerance: tolerance * b.Float("alpha")},
	}, gains
}

// nudge passes what is to be added to a variable before the next step. Nudges add up until then, and a setter undoes them.
func nudge(b *family.Builder, variable string) kernel.Arg {
	name := variable + "_nudge"
	sum := family.Carry(b, name, func(sum float64) float64 {
		if b.SinceChange.Ticks > 0 || b.Changed(variable) {
			sum = 0
		}
		if b.Changed(name) {
			sum += b.Float(name)
		}
		return sum
	})
	b.Report(name, sum)
	return kernel.Float(name, sum)
}

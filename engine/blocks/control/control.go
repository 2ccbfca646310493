// Package control is gr::blocks::control_loop: the second-order loop with which the PLLs, the Costas loop and the FLL track
// a phase and a frequency. It declares no family, but supplies their parameters, state and kernel functions.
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

// Phasor is y[n] = exp(j · x[n]), for the phases that a loop outputs.
var Phasor = kernels.File("phasor")

// Doc says what every such loop does.
const Doc = `

The loop adds beta · error to its frequency, and that plus alpha · error to its phase. Setting the bandwidth or the
damping factor sets alpha and beta. Frequencies are in radians a sample.`

// Differs says how closely every such loop follows stock.
const Differs = "Run across time, it stays within 3e-5 rad of the serial loop, and get_phase may differ by whole turns. " +
	"Where nothing corrects the phase, as in a silence, it may part from stock's by 5e-7 rad a sample until it locks again."

// Base is the Python class that implements Methods.
const Base = "control.ControlLoop"

// Methods step the loop by hand.
var Methods = []string{"update_gains()", "advance_loop(error)", "phase_wrap()", "frequency_limit()"}

// Alphas and Betas cover all that DeriveGains can produce, so that a setter accepts whatever its getter returned.
var Alphas, Betas = &family.Range{Min: 0, Max: 2}, &family.Range{Min: 0, Max: 4}

// Frequencies is ample: beyond ±π a sample, a frequency aliases.
var Frequencies = &family.Range{Min: -1e3, Max: 1e3}

// Bandwidth is the constructor's argument that every such loop has.
var Bandwidth = family.Param{
	Name: "loop_bw", Type: kernel.F32, Range: &family.Range{Min: 0, Max: 1e18}, Get: "get_loop_bandwidth",
	Set: "set_loop_bandwidth", SetArg: "bw", Doc: "The loop's bandwidth, in radians a sample.",
}

// Limits returns max_freq and min_freq as arguments of the constructor.
func Limits() []family.Param {
	limit := func(name, doc string) family.Param {
		return family.Param{
			Name: name, Type: kernel.F32, Range: Frequencies, Get: "get_" + name, Set: "set_" + name, SetArg: "freq", Doc: doc,
		}
	}
	return []family.Param{limit("max_freq", "The highest frequency."), limit("min_freq", "The lowest frequency.")}
}

// FixedLimits returns them as hidden parameters of ±most, for a block whose constructor does not take them.
func FixedLimits(most float64) []family.Param {
	limits := Limits()
	limits[0].Hidden, limits[0].Default, limits[1].Hidden, limits[1].Default = true, most, true, -most
	return limits
}

// Params returns the remaining parameters, which have setters but are not in the constructor.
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
		// Setting a nudge adds to the variable, whatever its value on the device. Getting it returns what is still to be
		// added.
		{Name: "phase_nudge", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true, Moves: true},
		{Name: "freq_nudge", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true, Moves: true},
	}
}

// DeriveGains recomputes alpha and beta when the damping factor or the named bandwidth parameter changes.
func DeriveGains(b *family.Builder, bandwidth string) {
	if b.Initial() || b.Changed(bandwidth) || b.Changed("damping") {
		width, damping := b.Float(bandwidth), b.Float("damping")
		scale := 4 * width / float64(float32(1+2*damping*width+width*width))
		b.Derive("alpha", min(float64(float32(scale*damping)), Alphas.Max))
		b.Derive("beta", min(float64(float32(scale*width)), Betas.Max))
	}
}

// Loop returns the loop's state variables, and the argument "Control loop" that advance takes. Call it after alpha and beta
// are derived. ambiguity is how many phases in a turn look alike to the phase detector: 4 for QPSK.
func Loop(b *family.Builder, ambiguity int64) ([]kernel.Variable, kernel.Arg) {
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
		// A frequency error accumulates in the phase until alpha balances it.
		{Name: "freq", Tolerance: tolerance * b.Float("alpha")},
	}, gains
}

// nudge passes the amount to add to a variable before the next step. Nudges accumulate until then, and setting the variable
// itself cancels them.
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

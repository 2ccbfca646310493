package shape

import (
	"math/cmplx"
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// FIR is y[n] = Σ Taps[k] · u[n·Decimation + Advance − k], where u is the input with Interpolation − 1 zeros after each
// sample. It takes the cheapest of three methods: direct, polyphase or overlap-save. In each, an output's rounding is
// relative to its own inputs, and a NaN reaches only the outputs whose taps cover it. New finite taps compile nothing
// unless their number changes the method, or the overlap.
type FIR struct {
	// An Interpolation of 0 stands for 1.
	Interpolation, Decimation, Advance int64
	Taps                               []complex128
	Tap                                kernel.Type
	// Mix, if set, multiplies the input by this oscillator first.
	Mix *kernel.Oscillator
	// Memory is how many past inputs are kept, so that longer taps can follow these.
	Memory int64
	// Horizon is the first input that is still known; those before it count as zero.
	Horizon int64
}

func (f FIR) phases() int64 { return max(f.Interpolation, 1) }

// Depth returns how many inputs one output depends on.
func (f FIR) Depth() int64 { return kernel.CeilDiv(int64(len(f.Taps)), f.phases()) }

// period returns the fewest outputs after which the phases repeat, and the inputs that they take.
func (f FIR) period() (outputs, inputs int64) {
	common := kernel.GCD(f.phases(), f.Decimation)
	return f.phases() / common, f.Decimation / common
}

// Newest returns the last input that an output depends on.
func (f FIR) Newest(n int64) int64 {
	up := f.phases()
	return n/up*f.Decimation + (n%up*f.Decimation+f.Advance)/up
}

// branch returns the taps of one phase, oldest first.
func (f FIR) branch(phase int64) []complex128 {
	taps := make([]complex128, f.Depth())
	for k := phase; k < int64(len(f.Taps)); k += f.phases() {
		taps[k/f.phases()] = f.Taps[k]
	}
	slices.Reverse(taps)
	return taps
}

func (f FIR) Form(at kernel.Site) kernel.Form {
	sample, sum := kernel.F32, kernel.F32
	if at.In[0] == kernel.CF32 || f.Mix != nil {
		sample = kernel.CF32
	}
	if sample == kernel.CF32 || f.Tap == kernel.CF32 {
		sum = kernel.CF32
	}
	period, stride := f.period()
	form := kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(f.Newest(out.Lo)-(f.Depth()-1), f.Horizon), Hi: f.Newest(out.Hi-1) + 1}
		},
		Effort: 2 + float64(f.Depth()*f.Tap.Size/4*min(period, stride))/float64(8*stride),
		Retain: max(f.Memory-(f.Depth()-1), 0),
		Files:  []kernel.File{kernels.File("fir")},
		Defines: kernel.Defines{
			"INTERPOLATION": f.phases(), "DECIMATION": f.Decimation, "PERIOD": period, "STRIDE": stride,
			"Sample": sample.Name, "Tap": f.Tap.Name, "Sum": sum.Name, "SAMPLE_PARTS": sample.Size / 4, "SUM_PARTS": sum.Size / 4,
		},
		Fields: fieldsOf(
			kernel.Integer("length", f.Depth()), kernel.Integer("advance", f.Advance), kernel.Integer("horizon", f.Horizon)),
	}
	if f.Mix != nil {
		form.Defines["MIX"] = f.Mix.Arg().Expr
		form.Fields = append(form.Fields, f.Mix.Arg().Fields...)
	}
	switch {
	case f.prefersOverlapSave(at.Device, sample):
		f.overlapSave(&form, at.Device, sum)
	case !at.Device.Wide:
		f.planar(&form)
	case f.phases() > 1:
		f.resample(&form, at.Device, sample)
	default:
		f.polyphase(&form, at.Device, sample, sum)
	}
	return form
}

// polyphase lays out a filter that does not interpolate for a wide device.
func (f FIR) polyphase(form *kernel.Form, d device.Info, sample, sum kernel.Type) {
	// These runs spread the lanes' reads over the banks of shared memory. Longer ones would cost a group its registers.
	run, pieces, loads := int64(17), int64(384), int64(4)
	if sum == kernel.CF32 {
		run, pieces, loads = 13, 256, 10
	}
	// Each load inlines the steps before the filter. Unless it decimates much, fusing those is worth more.
	if f.Decimation < 8 {
		loads = 3
	}
	shared := int64(min(d.SharedBytes, 40<<10))
	phases := min(f.Decimation, 128)
	runs := pieces / phases
	rows := shared / (phases * sample.Size)
	form.Defines["RUN"], form.Defines["PHASES"], form.Defines["RUNS"] = run, phases, runs
	form.Defines["DEPTH"] = rows - runs*run + 1
	form.Defines["SHARED_BYTES"] = max(shared, runs*phases*run*sum.Size)
	form.Files = append(form.Files, kernels.File("fir_polyphase"))
	form.Fields = append(form.Fields, kernel.Table("taps", f.Tap, f.branch(0)).Fields...)
	form.Tiling = &kernel.Tiling{Lanes: lanes(d, runs*phases), Tile: runs * run, Copies: int(loads) + 1}
	if form.Defines["LOADS"] = loads; f.Mix != nil {
		turns := make([]complex128, rows/runs+loads+1)
		for k := range turns {
			turns[k] = cmplx.Rect(1, (f.Mix.Step * kernel.Angle(int64(k)*runs*f.Decimation)).Radians())
		}
		form.Fields = append(form.Fields, kernel.Table("turns", kernel.CF32, turns).Fields...)
	}
}

// resample lays out an interpolating filter for a wide device.
func (f FIR) resample(form *kernel.Form, d device.Info, sample kernel.Type) {
	const depth, maxPieces = 512, 512
	period, stride := f.period()
	room := int64(min(d.SharedBytes, 32<<10))/sample.Size - depth
	fitting := max(room*period/stride, 1)
	// Outputs that lie whole periods apart have the same taps, so one lane takes a run of them.
	pieces, run := min(fitting, 256), int64(1)
	if period <= min(fitting, maxPieces) {
		pieces = max(pieces/period, 1) * period
		run = min(fitting/pieces, 8)
	}
	taps := make([]complex128, f.Depth()*period)
	for n := range period {
		for k, tap := range f.branch((n*f.Decimation + f.Advance) % f.phases()) {
			taps[int64(k)*period+n] = tap
		}
	}
	// When decimating slightly, a lane for each input, rather than each output, avoids bank conflicts in shared memory.
	slots := pieces
	if pieces%period == 0 && period < stride && 2*stride < 3*period {
		slots = pieces / period * stride
	}
	form.Defines["RUN"], form.Defines["PIECES"], form.Defines["SLOTS"], form.Defines["DEPTH"] = run, pieces, slots, depth
	form.Files = append(form.Files, kernels.File("fir_resample"))
	form.Fields = append(form.Fields, kernel.Table("taps", f.Tap, taps).Fields...)
	form.Tiling = &kernel.Tiling{Lanes: lanes(d, slots), Tile: pieces * run}
}

// appendPlanes appends taps to a table of reals: all their real parts, and then any imaginary ones.
func (f FIR) appendPlanes(planes, taps []complex128) []complex128 {
	planes = append(planes, taps...)
	for k := 0; f.Tap == kernel.CF32 && k < len(taps); k++ {
		planes = append(planes, complex(imag(taps[k]), 0))
	}
	return planes
}

// planar lays the filter out for one lane with vector instructions.
func (f FIR) planar(form *kernel.Form) {
	var planes []complex128
	for phase := range f.phases() {
		planes = f.appendPlanes(planes, f.branch(phase))
	}
	// The kernel reads whole vectors.
	planes = append(planes, make([]complex128, widestVector)...)
	period, stride := f.period()
	form.Defines["TAP_PARTS"], form.Defines["VECTOR_LIMIT"] = f.Tap.Size/4, widestVector
	form.Files = append(form.Files, kernels.File("vector"), kernels.File("fir_planar"))
	form.Fields = append(form.Fields, kernel.Table("taps", kernel.F32, planes).Fields...)
	form.Tiling = &kernel.Tiling{Lanes: 1, Tile: min(max(32768*period/stride, 1), 2048*min(period, 4))}
}

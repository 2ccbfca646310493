package shape

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// FIR is y[n] = Σ Taps[k] · x[n·Decimation − k]. The number of taps reaches the kernel at launch.
type FIR struct {
	Decimation int64
	Taps       []complex128
	Tap        kernel.Type
	// Mix, if set, turns each input by this oscillator first.
	Mix *kernel.Oscillator
	// Memory is how many past inputs are kept, so that longer taps can follow these.
	Memory int64
	// Horizon is the first input that is still known; those before it count as zero.
	Horizon int64
}

// Form implements kernel.Shape.
func (f FIR) Form(at kernel.Site) kernel.Form {
	sample, sum := kernel.F32, kernel.F32
	if at.In[0] == kernel.CF32 || f.Mix != nil {
		sample = kernel.CF32
	}
	if sample == kernel.CF32 || f.Tap == kernel.CF32 {
		sum = kernel.CF32
	}
	history := int64(len(f.Taps) - 1)
	form := kernel.Form{
		Reach: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(out.Lo*f.Decimation-history, f.Horizon), Hi: (out.Hi-1)*f.Decimation + 1}
		},
		Retain: max(f.Memory-history, 0),
		Files:  []kernel.File{kernels.File("fir")},
		Defines: kernel.Defines{
			"DECIMATION": f.Decimation, "Sample": sample.Name, "Tap": f.Tap.Name, "Sum": sum.Name,
		},
		Fields: fieldsOf(kernel.Integer("length", history+1), kernel.Integer("horizon", f.Horizon)),
	}
	if f.Mix != nil {
		form.Defines["MIX"] = f.Mix.Arg().Expr
		form.Fields = append(form.Fields, f.Mix.Arg().Fields...)
	}
	oldestFirst := slices.Clone(f.Taps)
	slices.Reverse(oldestFirst)
	if at.Device.Wide {
		f.polyphase(&form, at.Device, sample, sum, oldestFirst)
	} else {
		f.planar(&form, sample, oldestFirst)
	}
	return form
}

// polyphase lays the filter out for many lanes.
func (f FIR) polyphase(form *kernel.Form, d device.Info, sample, sum kernel.Type, taps []complex128) {
	// An odd run spreads the lanes' reads over the banks of shared memory.
	const run, pieces = 9, 384
	shared := int64(min(d.SharedBytes, 40<<10))
	phases := min(f.Decimation, 128)
	runs := pieces / phases
	rows := shared / (phases * sample.Size)
	form.Defines["RUN"], form.Defines["PHASES"], form.Defines["RUNS"] = run, phases, runs
	form.Defines["DEPTH"] = rows - runs*run + 1
	form.Defines["SHARED_BYTES"] = max(shared, runs*phases*run*sum.Size)
	form.Files = append(form.Files, kernels.File("fir_polyphase"))
	form.Fields = append(form.Fields, kernel.Table("taps", f.Tap, taps).Fields...)
	form.Loop = &kernel.Loop{Lanes: lanes(d, runs*phases), Tile: runs * run}
}

// planar lays the filter out for one lane with vector instructions.
func (f FIR) planar(form *kernel.Form, sample kernel.Type, taps []complex128) {
	planes := slices.Clone(taps)
	if f.Tap == kernel.CF32 {
		for _, tap := range taps {
			planes = append(planes, complex(imag(tap), 0))
		}
	}
	form.Defines["SAMPLE_PARTS"], form.Defines["TAP_PARTS"] = sample.Size/4, f.Tap.Size/4
	form.Files = append(form.Files, kernels.File("fir_planar"))
	form.Fields = append(form.Fields, kernel.Table("taps", kernel.F32, planes).Fields...)
	form.Loop = &kernel.Loop{Lanes: 1, Tile: min(max(32768/f.Decimation, 1), 2048)}
}

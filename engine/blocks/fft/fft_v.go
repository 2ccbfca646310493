package fft

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var params = []family.Param{
	{Name: "fft_size", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1 << 24}, Doc: "Elements in each vector."},
	{Name: "forward", Type: family.Bool, Doc: "Whether to go from time to frequency."},
	{
		Name: "window", Type: kernel.F32, Length: &family.Range{Min: 0, Max: 1 << 24}, Set: "set_window", SetReports: true,
		Doc: "fft_size weights, or none.",
	},
	{Name: "shift", Type: family.Bool, Default: false, Doc: "Whether zero frequency is in the middle of the spectrum."},
	family.Threads,
}

var directions = []family.Preset{
	{Suffix: "_fwd", Fixed: map[string]any{"forward": true}},
	{Suffix: "_rev", Fixed: map[string]any{"forward": false}},
}

var _ = family.Register(family.Family{
	Stock: "fft.fft_vcc",
	Doc: `Takes the unnormalised Fourier transform of each vector, of any size.

	forward: y = fftshift(fft(x · window))
	reverse: y = fft_size · ifft(ifftshift(x · window))

The shifts apply if shift is true.`,
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params:   params,
	Presets:  directions,
	Companions: []family.Companion{{
		ID: "fft_vxx", Label: "FFT", Category: family.FourierAnalysis,
		Types: []family.Choice{{Option: "complex", Twin: "fft_vcc"}, {Option: "float", Twin: "fft_vfc"}},
		Fields: []family.Field{
			{For: "fft_size", Label: "FFT Size", Default: "1024"},
			{For: "forward", Label: "Direction", Labels: []string{"Forward", "Reverse"}},
			{For: "window", Default: "window.blackmanharris(1024)"},
			{For: "shift", Default: "True"},
			{For: "nthreads", Label: "Threads", Hide: "part"},
		},
		Inputs:  []family.Socket{{Vlen: "${fft_size}"}},
		Outputs: []family.Socket{{Vlen: "${fft_size}"}},
	}},
	Build: transform,
})

var _ = family.Register(family.Family{
	Stock:    "fft.fft_vfc",
	Doc:      "Is fft_vcc for real vectors. It gives the whole spectrum, both halves.",
	Differs:  "In reverse, with a shift and an odd size, it shifts as fft_vcc does. Stock repeats one element and drops another.",
	Variants: family.Only(kernel.F32, kernel.CF32),
	Params:   params,
	Presets:  directions,
	Build:    transform,
})

func transform(b *family.Builder) {
	size, forward := b.Int("fft_size"), b.Bool("forward")
	window := windowOr(b, size, func(float64) float64 { return 1 })
	// For an even size, negating every other input shifts the spectrum, and needs no step after the FFT.
	centred := b.Bool("shift") && forward && size%2 == 0
	if centred {
		for i := 1; i < len(window); i += 2 {
			window[i] = -window[i]
		}
	}
	x := windowed(b, b.Input(b.In, size), window)
	if b.Bool("shift") && !forward {
		x = roll(b, x, size, size/2)
	}
	x = b.Apply(shape.FFT{Size: size, Forward: forward}, b.Out, x)
	if b.Bool("shift") && forward && !centred {
		x = roll(b, x, size, (size+1)/2)
	}
	b.Output(x, size)
}

// roll rotates each vector so that it starts at the element with index first.
func roll(b *family.Builder, x family.Stream, size, first int64) family.Stream {
	index := shape.Call(kernels.File("roll"), kernel.Const(size), kernel.Const(first))
	return b.Apply(shape.Reshape{Func: index, In: size, Out: size}, x.Type, x)
}

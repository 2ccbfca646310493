package analog

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// The members of noiseTypes.
const (
	uniform = iota
	gaussian
	laplacian
)

var noiseTypes = &family.Enum{
	Class: "analog.noise_type_t", First: 200, Members: []string{"GR_UNIFORM", "GR_GAUSSIAN", "GR_LAPLACIAN", "GR_IMPULSE"},
}

// noiseParams returns what both noise sources take. They differ in the keyword of set_amplitude and in their seeds.
func noiseParams(amplitude string, seed kernel.Type) []family.Param {
	return []family.Param{
		{Name: "type", Type: kernel.I32, Enum: noiseTypes, Get: "type", Set: "set_type", Doc: "The distribution."},
		{
			Name: "ampl", Type: kernel.F32, Range: family.Finite, Get: "amplitude", Set: "set_amplitude", SetArg: amplitude, Moves: true,
			Doc: "The scale. A complex source scales each part by ampl / √2, which is what amplitude() returns.",
		},
		{Name: "seed", Type: seed, Default: 0, Doc: "Picks the stream. Every seed repeats, 0 too."},
	}
}

func noiseCompanion(id, label string, more ...family.Field) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.WaveformGenerators, Source: true,
		Fields: append(more,
			family.Field{For: "ampl", ID: "amp", Label: "Amplitude", Default: "1"},
			family.Field{
				ID: "noise_type", Type: "raw", Default: "analog.GR_GAUSSIAN",
				Options: []string{"analog.GR_UNIFORM", "analog.GR_GAUSSIAN", "analog.GR_LAPLACIAN", "analog.GR_IMPULSE"},
				Labels:  []string{"Uniform", "Gaussian", "Laplacian", "Impulse"},
			}),
		Args: map[string]string{"type": "${noise_type}"},
	}}
}

const noiseDiffers = "The samples have stock's distribution, but are not stock's: its generator is serial. " +
	"Integers saturate. Complex noise may be Laplacian or impulsive too, with independent parts."

var _ = family.Register(family.Family{
	Stock: "analog.noise_source",
	Doc: `Generates white noise. A seed gives the same stream on every device, to rounding, and a restart goes on with it.

	y[n] = ampl · z[n]

z is uniform between −1 and 1, Gaussian with variance 1, or Laplacian with variance 2. Impulse noise is exponential
with mean √2, and zero where that is at most 9. Integers are rounded towards zero.`,
	Differs:    noiseDiffers,
	Variants:   family.Suffixes("c f i s"),
	Params:     noiseParams("ampl", kernel.I64),
	Companions: noiseCompanion("analog_noise_source_x", "Noise Source"),
	Build: func(b *family.Builder) {
		b.Effort = 10
		noise := shape.Call(kernels.File("noise_source").WithRandom(), draws(b)...)
		scales := make([]float64, len(noiseTypes.Members))
		scales[noiseType(b)] = partScale(b)
		for kind, scale := range scales {
			noise.Args = append(noise.Args, kernel.Float(fmt.Sprint("scale", kind), scale))
		}
		noise.Defines = kernel.Defines{"PARTS": b.Out.Size / b.Out.Part().Size}
		if b.Out.Integer() {
			noise.Defines["LIMIT"] = fmt.Sprintf("%.1ff", integerLimit(b.Out))
		}
		b.Output(b.Apply(shape.Map(noise), b.Out), 1)
	},
})

func noiseType(b *family.Builder) int64 { return b.Int("type") - int64(noiseTypes.First) }

// draws passes the generator's counter and key: the element's index, the elements of earlier runs, and the seed.
func draws(b *family.Builder) []kernel.Arg {
	return []kernel.Arg{kernel.Index, kernel.Integer("first", b.EarlierRuns), kernel.Integer("seed", int64(b.Word("seed")))}
}

// partScale reports and returns the amplitude of each real part.
func partScale(b *family.Builder) float64 {
	scale := float32(b.Float("ampl"))
	if b.Out == kernel.CF32 {
		scale /= math.Sqrt2
	}
	b.Report("ampl", float64(scale))
	return float64(scale)
}

// integerLimit returns the largest float32 that a signed type holds.
func integerLimit(t kernel.Type) float64 {
	return math.Floor(float64(math.Nextafter32(float32(int64(1)<<(8*t.Size-1)), 0)))
}

var poolSize = &family.Range{Min: 1, Max: 1 << 26}

var _ = family.Register(family.Family{
	Stock: "analog.fastnoise_source",
	Doc: `Picks each sample at random from a pool of noise, whose distributions are those of noise_source.

A seed gives the same stream on every device. Its tails end with the pool, and those of noise_source do not.`,
	Differs:  noiseDiffers + " sample() and sample_unbiased() do not disturb the stream.",
	Variants: family.Suffixes("c f i s"),
	Params: append(noiseParams("amplitude", kernel.U64),
		family.Param{Name: "samples", Type: kernel.I64, Range: poolSize, Default: 16384, Doc: "The size of the pool."},
		family.Param{
			Name: "pool", Type: family.Out, Length: poolSize, Default: []float64{}, Hidden: true, Get: "samples",
			Doc: "The samples from which it picks.",
		}),
	Base: "noise.FastNoise", Methods: []string{"sample()", "sample_unbiased()"},
	Companions: noiseCompanion("analog_fastnoise_source_x", "Fast Noise Source",
		family.Field{For: "samples", Label: "Variate Pool Size", Default: "8192"}),
	Build: func(b *family.Builder) {
		scale := partScale(b)
		pool := family.Carry(b, "pool", func(last kernel.Arg) kernel.Arg {
			if !b.Initial() && !b.Changed("type") && !b.Changed("ampl") {
				return last
			}
			b.Amend("pool", fillPool(b, scale))
			return kernel.Table("pool", b.Out, b.List("pool"))
		})
		b.Effort = 10
		pick := shape.Call(kernels.File("fastnoise_source").WithRandom(), append(draws(b), kernel.Const(b.Int("samples")), pool)...)
		b.Output(b.Apply(shape.Map(pick), b.Out), 1)
	},
})

// fillPool draws the pool on the host, where samples() can read it before any flowgraph runs.
func fillPool(b *family.Builder, scale float64) []complex128 {
	random, kind, limit := rand.New(rand.NewPCG(b.Word("seed"), 0)), noiseType(b), integerLimit(b.Out)
	part := func() float64 {
		x := scale * variate(random, kind)
		if b.Out.Integer() {
			return math.Trunc(min(max(x, -limit), limit))
		}
		return float64(float32(x))
	}
	pool := make([]complex128, b.Int("samples"))
	for i := range pool {
		if pool[i] = complex(part(), 0); b.Out == kernel.CF32 {
			pool[i] += complex(0, part())
		}
	}
	return pool
}

func variate(random *rand.Rand, kind int64) float64 {
	switch kind {
	case uniform:
		return 2*random.Float64() - 1
	case gaussian:
		return random.NormFloat64()
	case laplacian:
		return math.Copysign(random.ExpFloat64(), random.Float64()-0.5)
	}
	if z := math.Sqrt2 * random.ExpFloat64(); z > 9 {
		return z
	}
	return 0
}

package analog

import (
	"math"
	"math/rand/v2"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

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
		b.Costly = true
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

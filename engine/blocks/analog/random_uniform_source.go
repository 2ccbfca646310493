package analog

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "analog.random_uniform_source",
	Doc: `Draws integers that are all equally likely. A seed gives the same stream on every device, and a restart goes on with it.

	minimum ≤ y[n] < maximum

A number that the output's type cannot hold wraps.`,
	Differs:  "The samples have stock's distribution, but are not stock's: its generator is serial.",
	Variants: family.Suffixes("i s b"),
	Params: []family.Param{
		{Name: "minimum", Type: kernel.I32, Doc: "The lowest number."},
		{Name: "maximum", Type: kernel.I32, Doc: "One more than the highest."},
		{Name: "seed", Type: kernel.I64, Doc: "Picks the stream. Every seed repeats, 0 too."},
	},
	Example: family.Values{"maximum": family.Number(100)},
	Companions: []family.Companion{{
		ID: "analog_random_uniform_source_x", Label: "Random Uniform Source", Category: family.WaveformGenerators, Source: true,
		Fields: []family.Field{{For: "seed", Default: "0"}},
	}},
	Build: func(b *family.Builder) {
		minimum, maximum := b.Int("minimum"), b.Int("maximum")
		if maximum <= minimum {
			b.Refuse("maximum must be above the minimum of %d, got %d", minimum, maximum)
		}
		b.Effort = 6
		draw := append(draws(b), kernel.Integer("minimum", minimum), kernel.Integer("count", maximum-minimum))
		b.Output(b.Apply(shape.Map(shape.Call(kernels.File("random_uniform_source").WithRandom(), draw...)), b.Out), 1)
	},
})

package dtv

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var interpolationParam = family.Param{
	Name: "interpolation", Type: kernel.I32, Enum: enum("dvbs2_interpolation_t", "INTERPOLATION_OFF INTERPOLATION_ON"),
	Doc: "Whether a zero follows each symbol.",
}

var _ = family.Register(family.Family{
	Stock: "dtv.dvbs2_modulator",
	Doc: `Turns each label into its point of a DVB-S2 constellation, whose mean energy is 1.

The rate sets the radii of 16APSK and 32APSK. QPSK and 8PSK take any rate and framesize.`,
	Differs:  "It has only the constellations of DVB-S2. " + scaledTags,
	Variants: family.Suffixes("bc"),
	Params:   []family.Param{framesizeParam, rateParam, constellationParam, interpolationParam},
	Example:  example(framesizeParam, rateParam, constellationParam, interpolationParam),
	Companions: modcodDialog("dtv_dvbs2_modulator_bc", "DVB-S2 Modulator", apsk16+" "+apsk32,
		menu("interpolation", "2X Interpolation", "INTERPOLATION_OFF INTERPOLATION_ON", "")),
	Build: func(b *family.Builder) {
		m := modcod{constellation: member(b, constellationParam)}
		if ok := m.constellation == qpsk || m.constellation == psk8; !ok {
			if m, ok = modcodOf(b); !ok {
				return
			}
		}
		points, samples := m.points(), 1+b.Int("interpolation")
		b.Rate = family.Ratio(1, samples)
		b.Rate.Multiple = 2
		modulate := shape.Call(kernels.File("dvbs2_modulator"), kernel.Const(int64(len(points)-1)), kernel.Table("points", kernel.CF32, points))
		// On a CPU, the interleaver in front of it takes vectors only in a stage of its own.
		labels := b.Apply(shape.Stored{}, b.In, b.Input(b.In, 1))
		b.Output(b.Apply(shape.Spread{Func: modulate, By: samples}, b.Out, labels), 1)
	},
})

package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.constellation_decoder",
	Doc: `Decides which symbol of a constellation was sent, by that constellation's own rule.

	y[n] = constellation.decision_maker(x[n])` + followsConstellation,
	Differs:  "Its dimensionality cannot change.",
	Variants: family.Suffixes("cb"),
	Params:   append([]family.Param{constellationParam}, slicerParams...),
	Base:     "slicing.Decoder",
	Companions: []family.Companion{
		{ID: "digital_constellation_decoder_cb", Label: "Constellation Decoder", Category: family.SymbolCoding},
	},
	Build: func(b *family.Builder) {
		dimensions := b.Int("dimensionality")
		if before := b.Previous("dimensionality"); before != nil && int64(real(before[0])) != dimensions {
			b.Refuse("the dimensionality of constellation must stay %v, got %d", real(before[0]), dimensions)
		}
		b.Decimate(dimensions)
		b.Costly = true
		decide := shape.Call(kernels.File("constellation_decoder").After(slicerFile), slicerArg(b))
		decide.Defines = kernel.Defines{"DIMENSIONS": dimensions}
		b.Through(shape.Indexed{Func: decide, Footprint: shape.Rowwise(dimensions, 1)}, 1)
	},
})

package digital

import (
	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = block.Register(block.Family{
	Stock: "digital.constellation_decoder",
	Doc: `Decides which symbol of a constellation was sent, by that constellation's own rule.

	y[n] = constellation.decision_maker(x[n])` + followsConstellation,
	Differs:  "Its dimensionality cannot change.",
	Variants: block.Suffixes("cb"),
	Params:   append([]block.Param{constellationParam}, slicerParams...),
	Base:     "slicing.Decoder",
	Companions: []block.Companion{
		{ID: "digital_constellation_decoder_cb", Label: "Constellation Decoder", Category: block.SymbolCoding},
	},
	Build: func(b *block.Builder) {
		dimensions := b.Int("dimensionality")
		if before := b.Before("dimensionality"); before != nil && int64(real(before[0])) != dimensions {
			b.Refuse("the dimensionality of constellation must stay %v, got %d", real(before[0]), dimensions)
		}
		b.Decimate(dimensions)
		decide := shape.Call(kernels.File("constellation_decoder").After(slicerFile), slicerArg(b))
		decide.Defines = kernel.Defines{"DIMENSIONS": dimensions}
		b.Through(shape.Indexed{Func: decide, Reach: shape.Rowwise(dimensions, 1)}, 1)
	},
})

package dtv

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "gocuda.dvb_ldpc_decoder",
	Doc: `Decodes DVB-S2's LDPC code: the 64,800 or 16,200 soft bits of a frame give its N_bch information bits, one to a byte.

The soft bits are in the order of dvb_ldpc_bb's output, and positive for a 1. They may have any scale, which it finds for each
frame. A 0 or NaN is an erasure. A frame that it cannot decode gives its best guess.`,
	Variants: family.Only(kernel.F32, kernel.U8),
	Params: []family.Param{
		framesizeParam, rateParam,
		{Name: "max_iterations", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 1000}, Default: 50, Doc: "The most passes over a frame's checks."},
		{Name: "stop_early", Type: family.Bool, Default: true, Doc: "Whether a frame is done as soon as it passes every check."},
	},
	Example:    example(framesizeParam, rateParam),
	Companions: []family.Companion{{ID: "dvb_ldpc_decoder", Label: "DVB-S2 LDPC Decoder", Category: family.DVB, Fields: s2FrameFields()}},
	Build: func(b *family.Builder) {
		f, ok := s2FrameOf(b)
		if !ok {
			return
		}
		wanted := make([]int, f.nBCH)
		for column := range wanted {
			wanted[column] = column
		}
		b.Rate = family.Ratio(f.nLDPC, f.nBCH)
		b.Through(shape.LDPC{Layers: s2Layers(f), Wanted: wanted, Iterations: b.Int("max_iterations"), StopEarly: b.Bool("stop_early")}, 1)
	},
})

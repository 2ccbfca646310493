package fec

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var pattern = []family.Param{
	{Name: "puncsize", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 32}, Doc: "Bits in the pattern."},
	{Name: "puncpat", Type: kernel.I32, Doc: "The pattern, highest bit first. A zero is a hole."},
	{Name: "delay", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 1 << 20}, Default: 0, Doc: "Places by which the pattern is turned."},
}

var patternFields = []family.Field{{For: "puncsize", Label: "Puncture Size"}, {For: "puncpat", Label: "Puncture Pattern"}}

// kept returns the positions of the pattern's ones.
func kept(b *family.Builder) (places []complex128) {
	size, word := b.Int("puncsize"), int32(b.Int("puncpat"))
	// As in stock, bits above the pattern move down into it.
	for range b.Int("delay") {
		word = word&1<<(size-1) + word>>1
	}
	for place := range size {
		if word>>(size-1-place)&1 == 1 {
			places = append(places, complex(float64(place), 0))
		}
	}
	if places == nil {
		b.Refuse("puncpat must keep a symbol, got %d", b.Int("puncpat"))
	}
	return places
}

// puncture declares one variant as a family of its own, since only stock's puncture_bb has a default delay.
func puncture(suffix string, delay any, companions ...family.Companion) *family.Family {
	params := slices.Clone(pattern)
	params[2].Default = delay
	return family.Register(family.Family{
		Stock:      "fec.puncture",
		Doc:        "Leaves out the symbols at the holes of a repeating pattern.",
		Variants:   family.Suffixes(suffix),
		Base:       "codes.Framed",
		Params:     params,
		Companions: companions,
		Build: func(b *family.Builder) {
			places := kept(b)
			in, out := b.Int("puncsize"), int64(len(places))
			b.Rate = family.Ratio(in, out)
			index := shape.Call(kernels.File("puncture"), kernel.Const(in), kernel.Const(out), kernel.Table("places", kernel.U8, places))
			b.Through(shape.Reshape{Func: index, In: in, Out: out}, 1)
		},
	})
}

var (
	_ = puncture("bb", 0, family.Companion{
		ID: "fec_puncture_xx", Label: "Puncture", Category: family.ErrorCoding, Fields: patternFields,
		Types: []family.Choice{{Option: "byte", Twin: "puncture_bb"}, {Option: "float", Twin: "puncture_ff"}},
	})
	_ = puncture("ff", nil)
)

var _ = family.Register(family.Family{
	Stock:    "fec.depuncture",
	Doc:      "Puts a symbol into the holes of a repeating pattern.",
	Variants: family.Suffixes("bb"),
	Base:     "codes.Framed",
	Params:   append(pattern, family.Param{Name: "symbol", Type: kernel.U8, Default: 127, Doc: "What fills the holes."}),
	Companions: []family.Companion{{
		ID: "fec_depuncture_bb", Label: "Depuncture", Category: family.ErrorCoding,
		Fields: append(patternFields, family.Field{For: "symbol", ID: "sym", Hide: "part"}),
	}},
	Build: func(b *family.Builder) {
		places, ranks := kept(b), make([]complex128, b.Int("puncsize"))
		for rank, place := range places {
			ranks[int(real(place))] = complex(float64(rank+1), 0)
		}
		in, out := int64(len(places)), int64(len(ranks))
		b.Rate = family.Ratio(in, out)
		fill := shape.Call(kernels.File("depuncture"), kernel.Const(in), kernel.Const(out), kernel.Table("ranks", kernel.U8, ranks), b.Arg("symbol"))
		b.Through(shape.Indexed{Func: fill, Footprint: shape.Rowwise(in, out)}, 1)
	},
})

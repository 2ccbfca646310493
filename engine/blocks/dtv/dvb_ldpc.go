package dtv

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock:      "dtv.dvb_ldpc",
	Doc:        "Appends the parity bits of an LDPC code to each frame of N_bch bits, one to a byte.",
	Differs:    "It has the codes of DVB-S2 and DVB-T2, and refuses those of DVB-S2X. " + scaledTags,
	Variants:   family.Suffixes("bb"),
	Params:     []family.Param{standardParam, framesizeParam, rateParam, constellationParam},
	Example:    example(standardParam, framesizeParam, rateParam, constellationParam),
	Companions: []family.Companion{ldpcDialog()},
	Build: func(b *family.Builder) {
		f, ok := s2FrameOf(b)
		if !ok {
			return
		}
		if member(b, constellationParam) == "MOD_128APSK" {
			b.Refuse("constellation must be one of DVB-S2, got MOD_128APSK, which is of DVB-S2X")
		}
		b.Rate = family.Ratio(f.nBCH, f.nLDPC)
		b.Through(ldpcEncoder(ldpcOf(member(b, standardParam), f)), 1)
	},
})

// ldpcDialog lacks the options of DVB-S2X, so a flowgraph that uses one keeps stock's block when it is converted.
func ldpcDialog() family.Companion {
	dialog := coderDialog("dtv_dvb_ldpc_bb", "LDPC Encoder")
	for i, field := range dialog.Fields {
		if members, fewer := map[string]string{"framesize2": normal + " " + short, "rate3": s2NormalRates, "rate5": s2ShortRates}[field.ID]; fewer {
			dialog.Fields[i] = menu(field.ID, field.Label, members, "")
			dialog.Fields[i].Hide = field.Hide
		}
	}
	dialog.Fields = append(dialog.Fields, menu("constellation", "Constellation", "MOD_OTHER", "False"))
	dialog.Args["constellation"] = "dtv.${constellation}"
	return dialog
}

// ldpcEncoder is the shape that encodes a frame on each group.
type ldpcEncoder ldpcCode

func (c ldpcEncoder) Form(at kernel.Site) kernel.Form {
	// The 360 accumulators i + j·q form layer i. A term of it is the bit that enters j = 0, and the rest of its group
	// follow in a circle.
	layers := make([][]int, c.q)
	for g, addresses := range c.table {
		for _, x := range addresses {
			layers[x%c.q] = append(layers[x%c.q], g*ldpcGroup+(ldpcGroup-x/c.q)%ldpcGroup)
		}
	}
	var terms, ends []int
	for _, layer := range layers {
		terms = append(terms, layer...)
		ends = append(ends, len(terms))
	}
	tiling := &kernel.Tiling{Lanes: 1, Tile: c.nLDPC, Copies: 8, Groups: func(tiles int) int { return tiles + 1 }}
	if at.Device.Wide {
		tiling.Lanes = min(at.Device.MaxLanes, 384)
	}
	return kernel.Form{
		Footprint: shape.Rowwise(c.nBCH, c.nLDPC),
		Files:     []kernel.File{kernels.File("dvb_ldpc")},
		Defines:   kernel.Defines{"BITS": c.nBCH, "LAYERS": c.q},
		Fields:    append(kernel.Table("terms", kernel.I32, numbers(terms)).Fields, kernel.Table("ends", kernel.I32, numbers(ends)).Fields...),
		Tiling:    tiling,
	}
}

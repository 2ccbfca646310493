package fec

import (
	"cmp"
	"slices"
	"strings"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// maker is a function that makes a code, and Companion's variable for it.
type maker struct {
	// Stock is its name under gnuradio: "fec.cc_encoder.make".
	Stock        string
	Doc, Differs string
	Params       []family.Param

	// ID, Label, Fields and Args are the variable's. It gets the fields of stock's parallelism too.
	ID, Label string
	Fields    []family.Field
	Args      map[string]string
	// Dimension1 and Dimension2 are the defaults of those fields, if they are not 1.
	Dimension1, Dimension2 string
}

var (
	frameBits = family.Field{For: "frame_size", ID: "framebits", Label: "Frame Bits", Default: "2048"}
	// ignored is a field that some of stock's variables have.
	ignored = family.Field{ID: "value", Type: "raw", Default: `"ok"`, Hide: "all"}
)

// define declares a maker, which is written in python/gocuda/codes.
func define(m maker) *family.Family {
	dimension := func(n, byDefault string) family.Field {
		return family.Field{
			ID: "dim" + n, Label: "Dimension " + n, Type: "int", Default: byDefault, Hide: "${'none' if int(ndim) >= " + n + " else 'all'}",
		}
	}
	category := family.Encoders
	if strings.Contains(m.Stock, "decoder") {
		category = family.Decoders
	}
	return family.Register(family.Family{
		Stock: m.Stock,
		Doc: m.Doc + "\n\nIt returns stock's own object, which stock blocks take too, and records the arguments, which that " +
			"object does not reveal.",
		Differs:  m.Differs,
		Variants: family.Only(kernel.U8, kernel.U8),
		Params:   m.Params,
		Companions: []family.Companion{{
			ID: m.ID, Label: m.Label, Category: category, Args: m.Args,
			Variable: "${'[' * int(ndim)}%s${''.join(' for _ in range(' + str(n) + ')]' for n in [dim2, dim1][2 - int(ndim):])}",
			Fields: slices.Concat([]family.Field{
				{ID: "ndim", Label: "Parallelism", Type: "enum", Default: "0", Options: []string{"0", "1", "2"}},
				dimension("1", cmp.Or(m.Dimension1, "1")), dimension("2", cmp.Or(m.Dimension2, "1")),
			}, m.Fields),
			Asserts: []string{"${min([1, dim1, dim2][:1 + int(ndim)]) >= 1}"},
		}},
	})
}

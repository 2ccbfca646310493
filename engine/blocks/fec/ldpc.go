package fec

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// columnList returns a list of counts or of columns, whose default suits a code of two equal bits.
func columnList(name string, byDefault ...float64) family.Param {
	return family.Param{
		Name: name, Type: kernel.I32, Range: &family.Range{Max: mostColumns}, Length: &family.Range{Min: 1, Max: 1 << 24}, Default: byDefault,
	}
}

// Each parity check sums so many of check_columns as its entry of check_weights says, in rising order.
var ldpcParams = []family.Param{
	{Name: "word_symbols", Type: kernel.I32, Range: &family.Range{Min: 1, Max: mostColumns}, Default: 2},
	columnList("check_weights", 2), columnList("check_columns", 0, 1), columnList("information_columns", 1),
	{Name: "max_iterations", Type: kernel.I64, Default: 50},
}

var _ = decoders.add("ldpc", ldpcParams, ldpcDecoder)

// Stock's bit-flipping decoder takes all that is not above 0 for a 0, so programs may give it plain bits.
var _ = decoders.add("ldpc_signs", ldpcParams, func(b *family.Builder) coder {
	c := ldpcDecoder(b)
	decode := c.Apply
	c.Apply = func(x family.Stream) family.Stream {
		return decode(b.Apply(shape.Map{File: kernels.File("sign_alone")}, kernel.F32, x))
	}
	return c
})

// mostSteps bounds the time of a frame that cannot be decoded, in ones that a lane takes one after the other.
const mostIterations, mostSteps = 1000, 1 << 21

func ldpcDecoder(b *family.Builder) coder {
	h := shape.SparseMatrix{Columns: int(b.Int("word_symbols"))}
	ones, wanted := indices(b, "check_columns"), indices(b, "information_columns")
	if last := max(slices.Max(ones), slices.Max(wanted)); last >= h.Columns {
		b.Refuse("each column must be below word_symbols = %d, got %d", h.Columns, last)
		return coder{}
	}
	for row, weight := range indices(b, "check_weights") {
		if weight < 1 || weight > len(ones) || !slices.IsSorted(ones[:weight]) || len(slices.Compact(slices.Clone(ones[:weight]))) < weight {
			b.Refuse("check_columns must have %d rising columns for check %d, and one at least", weight, row)
			return coder{}
		}
		h.Rows, ones = append(h.Rows, ones[:weight]), ones[weight:]
	}
	decode := shape.LDPC{Layers: h.Layers(), Wanted: wanted, StopEarly: true}
	decode.Iterations = max(min(b.Int("max_iterations"), mostIterations, kernel.CeilDiv(mostSteps, decode.Depth())), 0)
	return coder{Type: kernel.F32, In: int64(h.Columns), Out: int64(len(wanted)), Apply: oneStep(b, decode)}
}

func indices(b *family.Builder, name string) (list []int) {
	for _, index := range b.List(name) {
		list = append(list, int(real(index)))
	}
	return list
}

package shape

import (
	"slices"

	"gocuda/engine/kernel"
)

// Splice makes rounds of Period elements. Each is a List, and then consecutive elements of the input. Those of round k
// start at index Origin + k·Stride.
type Splice struct {
	// List has fewer than Period elements of the output's type, encoded.
	List []byte
	// Period is fixed for the block's life.
	Period, Stride, Origin int64
	// Lead is how far output 0 lies after the start of round 0.
	Lead int64
}

func (s Splice) Form(at kernel.Site) kernel.Form {
	listed, list := int64(len(s.List))/at.Out.Size, kernel.Table("list", at.Out, nil)
	// A table must not be empty.
	list.Fields[0].Data = slices.Concat(s.List, make([]byte, at.Out.Size))
	footprint := func(_ int, out kernel.Span) kernel.Span {
		first, last := max(out.Lo+s.Lead, 0), max(out.Hi-1+s.Lead, 0)
		return kernel.Span{
			Lo: s.Origin + first/s.Period*s.Stride + max(first%s.Period-listed, 0),
			Hi: s.Origin + last/s.Period*s.Stride + max(last%s.Period+1-listed, 0),
		}
	}
	splice := Call(kernels.File("splice"), kernel.Integer("lead", s.Lead), kernel.Integer("origin", s.Origin),
		kernel.Integer("stride", s.Stride), kernel.Integer("listed", listed), list)
	splice.Defines = kernel.Defines{"PERIOD": s.Period}
	if at.Device.Wide {
		return Indexed{Func: splice, Footprint: footprint}.Form(at)
	}
	return kernel.Form{
		Footprint: footprint,
		Effort:    1,
		Files:     []kernel.File{kernels.File("splice_rounds")},
		Defines:   splice.Defines,
		Fields:    splice.fields(),
		Tiling:    &kernel.Tiling{Lanes: 1, Tile: Each(at.Device).Tiling.Tile},
	}
}

package shape

import "gocuda/engine/kernel"

// PrependLastRun puts Len elements before its input: the last of the previous run, or zeros in the first run. It is for
// a block that keeps its history across restarts, whose later steps then read ahead instead of back.
type PrependLastRun struct{ Len int64 }

func (p PrependLastRun) Form(at kernel.Site) kernel.Form {
	tiling := Each(at.Device).Tiling
	tiling.State, tiling.Runs = p.Len*at.Out.Size, false
	tiling.Groups = func(tiles int) int { return tiles + int(kernel.CeilDiv(p.Len, tiling.Tile)) }
	return kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(out.Lo-p.Len, 0), Hi: max(out.Hi-p.Len, 0)}
		},
		Files:   []kernel.File{kernels.File("prepend")},
		Defines: kernel.Defines{"LENGTH": p.Len},
		Tiling:  tiling,
	}
}

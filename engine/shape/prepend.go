package shape

import "gocuda/engine/kernel"

// PrependLastRun puts Len elements before its input: the last of the run before, or at first zeros. With windows that look
// ahead behind it, it serves a block that keeps its past from run to run.
type PrependLastRun struct{ Len int64 }

// Form implements kernel.Shape.
func (r PrependLastRun) Form(at kernel.Site) kernel.Form {
	loop := Each(at.Device).Tiling
	loop.State = r.Len * at.Out.Size
	loop.Groups = func(tiles int) int { return tiles + int(kernel.CeilDiv(r.Len, loop.Tile)) }
	return kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(out.Lo-r.Len, 0), Hi: max(out.Hi-r.Len, 0)}
		},
		Files:   []kernel.File{kernels.File("prepend")},
		Defines: kernel.Defines{"LENGTH": r.Len},
		Tiling:  loop,
	}
}

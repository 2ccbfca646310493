package shape

import "gocuda/engine/kernel"

// Select keeps row n of its second input, of Width elements, wherever element n of its first is not zero. Blocks apply
// it with Builder.Gate or Builder.OnEvent.
type Select struct {
	Width int64
	// Stamped puts n before each row, as the bits of an int64. The elements must then be of four bytes.
	Stamped bool
}

func (s Select) Form(at kernel.Site) kernel.Form {
	stamp := int64(0)
	if s.Stamped {
		stamp = 2
	}
	tiling := &kernel.Tiling{Lanes: 1, Tile: 1 << 24, MaxGroups: 1, Sparse: stamp + s.Width}
	if at.Device.Wide {
		tiling.Lanes, tiling.Tile, tiling.MaxGroups = lanes(at.Device, 256), 2048, 1<<14
		tiling.Passes = func(tiles int) int { return min(tiles, 2) }
	}
	tiling.Scratch = 4 * tiling.MaxGroups
	return kernel.Form{
		Footprint: func(port int, out kernel.Span) kernel.Span { return out.Times([]int64{1, s.Width}[port]) },
		Files:     []kernel.File{kernels.File("select")},
		Defines:   kernel.Defines{"WIDTH": s.Width, "STAMP": stamp},
		Tiling:    tiling,
	}
}

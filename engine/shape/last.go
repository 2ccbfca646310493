package shape

import "gocuda/engine/kernel"

// Last keeps the latest row of Width elements as its state, for Builder.Gauge. Its output is a dummy byte for each row.
type Last struct{ Width int64 }

func (l Last) Form(at kernel.Site) kernel.Form {
	return kernel.Form{
		Footprint: Rowwise(l.Width, 1),
		Files:     []kernel.File{kernels.File("last")},
		Defines:   kernel.Defines{"WIDTH": l.Width},
		Tiling:    &kernel.Tiling{Lanes: lanes(at.Device, min(l.Width, 256)), Tile: 1 << 30, MaxGroups: 1, State: l.Width * at.In[0].Size},
	}
}

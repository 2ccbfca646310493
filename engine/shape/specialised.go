package shape

import "gocuda/engine/kernel"

// Specialised is y[n] = f(x[n], Count), where Count bounds a loop in f. A CPU vectorises that only if it knows the count,
// so there the form is tiled, and a new Count compiles a new kernel.
type Specialised struct {
	File  kernel.File
	Count int64
}

func (s Specialised) Form(at kernel.Site) kernel.Form {
	if at.Device.Wide {
		return Map(Call(s.File, kernel.Integer("count", s.Count))).Form(at)
	}
	return kernel.Form{
		Footprint: sameSpan,
		Effort:    1,
		Files:     []kernel.File{s.File, kernels.File("runs"), kernels.File("specialised")},
		Defines:   kernel.Defines{"APPLY(x)": Call(s.File, kernel.Const(s.Count)).call("x")},
		Tiling:    Each(at.Device).Tiling,
	}
}

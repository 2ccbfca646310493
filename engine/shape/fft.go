package shape

import (
	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// FFT is the unnormalised discrete Fourier transform of each row of Size complex elements, by the back end's library.
type FFT struct {
	Size    int64
	Forward bool
}

// Form implements kernel.Shape.
func (f FFT) Form(kernel.Site) kernel.Form {
	return kernel.Form{
		Reach: Rowwise(f.Size, f.Size),
		Call: func(q device.Queue, out, in device.Addr, count int64) int {
			return q.Transform(out, in, device.FFT{Size: f.Size, Count: count / f.Size, Forward: f.Forward})
		},
	}
}

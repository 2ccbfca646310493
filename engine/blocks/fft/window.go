package fft

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// windowed multiplies each frame of x by a window, and returns complex samples.
func windowed(b *family.Builder, x family.Stream, window []complex128) family.Stream {
	weigh := shape.Call(kernels.File("weigh"), kernel.Cycle("window", kernel.F32, window))
	return b.Apply(shape.Map(weigh), kernel.CF32, x)
}

// windowOr returns the parameter window. If that is empty, it samples fallback over one turn instead.
func windowOr(b *family.Builder, size int64, fallback func(angle float64) float64) []complex128 {
	window := b.List("window")
	if len(window) == 0 {
		for i := range size {
			window = append(window, complex(fallback(2*math.Pi*float64(i)/float64(size)), 0))
		}
	} else if int64(len(window)) != size {
		b.Refuse("the length of window must be 0 or %d, got %d", size, len(window))
	}
	return window
}

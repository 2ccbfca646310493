// Package fft declares the twins of gnuradio.fft, and persistence_spectrum, which stock lacks.
package fft

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// Package fft declares the twins of gnuradio.fft.
package fft

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

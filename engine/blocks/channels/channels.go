// Package channels declares the twins of gnuradio.channels: channel models, wandering offsets, and flat and selective fading.
package channels

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// Package general declares the twins of gnuradio.blocks.
package general

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

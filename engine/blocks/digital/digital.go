// Package digital declares the twins of gnuradio.digital.
package digital

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

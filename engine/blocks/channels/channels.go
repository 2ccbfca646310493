// Package channels declares the twins of gnuradio.channels.
package channels

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

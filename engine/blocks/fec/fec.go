// Package fec declares the twins of gnuradio.fec.
package fec

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

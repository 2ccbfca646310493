// Package fec declares the twins of gnuradio.fec: convolutional encoders, Viterbi decoders and puncturing.
package fec

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// Package fec declares the twins of gnuradio.fec: the FEC API's blocks with their kinds of code, and puncturing.
//
// A kind of code is one file here. It declares its maker with define, and how to compute it with encoders.add or
// decoders.add. The maker itself, in python/gocuda/codes, records the kind's name and parameters with stock's object.
package fec

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

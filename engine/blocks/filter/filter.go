// Package filter declares the twins of gnuradio.filter: FIR and IIR filters, resamplers and polyphase filter banks. Most of
// them only choose taps and a rate, and leave the arithmetic to a shape.
package filter

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

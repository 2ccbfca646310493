// Package analog declares the twins of gnuradio.analog: sources, AGCs, squelches, PLLs, and AM and FM modems. It also has
// blocks.vco, which is a frequency modulator.
package analog

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

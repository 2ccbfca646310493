// Package digital declares the twins of gnuradio.digital: carrier and timing recovery, equalizers, symbol mapping,
// scrambling and sync-word detection. It also has burst_extractor, which stock lacks.
package digital

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

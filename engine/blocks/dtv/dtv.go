// Package dtv declares the twins of gnuradio.dtv's DVB-S2 transmitter, and the blocks of a receiver, which stock lacks.
//
// The clauses and tables that its comments name are those of ETSI EN 302 307-1, unless they say otherwise.
package dtv

import (
	"embed"

	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// numbers converts a list to what a kernel's tables are made of.
func numbers[T byte | uint16 | int | int64](list []T) []complex128 {
	converted := make([]complex128, len(list))
	for i, x := range list {
		converted[i] = complex(float64(x), 0)
	}
	return converted
}

// scaledTags is how each twin that changes the rate differs from stock's block, which does not declare that.
const scaledTags = "A tag's offset is scaled by the block's rate. Stock leaves it as it is, so its tags drift away from their frames."

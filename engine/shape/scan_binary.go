package shape

import (
	"slices"

	"gocuda/engine/kernel"
)

// binaryChunk is 17 words of bytes: an odd number, for the banks of shared memory.
const binaryChunk = 68

// BinaryScan is a recurrence on bytes that is linear over GF(2), y[n] = f(x[n], &state). The state is a u64, and starts
// as zero. A wide device solves it as a parallel scan. A run's first 64 steps are always taken in order, so they need not
// be linear.
type BinaryScan struct {
	Func
	// Bits is how many of the state's lowest bits are used.
	Bits int
	// Step is how f updates the state when the input is zero.
	Step func(state uint64) uint64
}

func (b BinaryScan) Form(at kernel.Site) kernel.Form {
	form := kernel.Form{
		Files:   []kernel.File{b.File, kernels.File("scan_binary")},
		Defines: b.defines(kernel.Defines{"BITS": b.Bits, "STEP(x, state)": b.call("x", "state")}),
	}
	layout := scanInChunks(&form, at, 1, kernel.U64.Size, binaryChunk)
	// The scan jumps over 1, 2, 4, ... chunks, and then over 1, 2, 4, ... bands.
	jumps := Transition(b.Bits, binaryChunk, b.Step).Doublings(max(2*layout.levels()+1, 1))
	form.Fields = append(b.fields(), kernel.Words("jumps", slices.Concat(jumps...)).Fields...)
	return form
}

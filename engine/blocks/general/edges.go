package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// Edge is a tick at which a flag rises or falls.
type Edge struct {
	Tick  int64
	Rises bool
}

// FindEdges has the device send back the edges of a stream of flags, which are 0 or 1. It returns the queue of those that
// have been found in this run, from which the block's framer takes them. The first rises, and then they alternate.
func FindEdges(b *family.Builder, flags family.Stream) *[]Edge {
	edges := family.PerRun(b, "edges", []Edge{})
	steps := b.Apply(shape.Window{Func: shape.Call(kernels.File("edges"), kernel.Index), Step: 1, First: -1, Len: 2}, kernel.F32, flags)
	b.OnEvent(steps, steps, 1, func(tick int64, step []float64) []family.Tag {
		*edges = append(*edges, Edge{tick, step[0] > 0})
		return nil
	})
	return edges
}

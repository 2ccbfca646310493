package island

import (
	"slices"

	"gocuda/engine/backend"
	"gocuda/engine/device"
)

// place moves an island to the CPU if the choice is ours, and a batch is done there before it would be back from the device.
func (isl *island) place() {
	if isl.device == backend.CPU() || slices.ContainsFunc(isl.nodes, func(n *node) bool { return !n.block.Movable }) {
		return
	}
	if copied, streamed, ok := isl.load(); ok {
		var d device.Device
		d, isl.placed = backend.Place(isl.device, copied, streamed)
		isl.runOn(d)
	}
}

// runOn gives the island its device, and what shapes need to know of that.
func (isl *island) runOn(d device.Device) {
	isl.device, isl.info = d, d.Info()
	isl.info.Wide, isl.info.TransformCost = isl.info.Wide || isl.debug.Wide, backend.Costs(d).TransformCost
}

// load returns the bytes that cross the bus, and those that the steps read, when each stock block before the island hands
// it a full buffer. It is known only for cheap steps between stock blocks. A twin outside the island gives far larger batches.
func (isl *island) load() (copied, streamed float64, ok bool) {
	// The counts follow the nominal rates, so that they hold for any batch and not only for the stream's first.
	uploads, downloads, ticks := map[*byte]bool{}, 0, map[*node]float64{}
	for _, n := range isl.nodes {
		recipe, widest := n.block.Recipe(), 0.0
		for _, in := range n.inputs {
			items := stockBufferBytes / float64(in.bytes)
			switch {
			case in.link != nil:
				items = ticks[in.link.node]
			case in.writer != nil:
				return 0, 0, false
			default:
				uploads[in.buffer.key()] = true
			}
			ticks[n] = max(ticks[n], items*float64(recipe.Rate.Out)/float64(recipe.Rate.In))
			widest = max(widest, items*float64(in.bytes))
		}
		for port, out := range n.outputs {
			itemBytes := float64(recipe.Outputs.Ports[port].Bytes())
			if len(n.inputs) == 0 {
				ticks[n] = stockBufferBytes / itemBytes
			}
			if widest = max(widest, ticks[n]*itemBytes); !out.ghost() {
				copied, downloads = copied+ticks[n]*itemBytes, downloads+1
			}
		}
		for _, step := range recipe.Steps {
			inline := step.Form(isl.info).Inline
			if inline == nil || recipe.Costly {
				return 0, 0, false
			}
			streamed += widest * float64(max(inline.Reads, 1))
		}
	}
	return copied + float64(len(uploads))*stockBufferBytes, streamed, len(uploads) > 0 && downloads > 0
}

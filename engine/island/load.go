package island

import (
	"slices"

	"gocuda/engine/backend"
	"gocuda/engine/device"
	"gocuda/engine/family"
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
	uploads, downloads, ticks := map[*byte]bool{}, 0, isl.ticksFor(stockBufferBytes, stockBufferBytes)
	for _, n := range isl.nodes {
		recipe, widest := n.block.Recipe(), 0.0
		for _, in := range n.inputs {
			if in.link == nil && in.writer != nil {
				return 0, 0, false
			} else if in.link == nil {
				uploads[in.buffer.key()] = true
			}
			widest = max(widest, float64(in.supplied(ticks, stockBufferBytes)*in.bytes))
		}
		for port, out := range n.outputs {
			bytes := float64(recipe.Rate.Produced(port, ticks[n]) * recipe.Outputs.Ports[port].Bytes())
			if widest = max(widest, bytes); !out.ghost() {
				copied, downloads = copied+bytes, downloads+1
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

// ticksFor returns how far each node gets when each upload has brought so many bytes, and each source has given so many.
func (isl *island) ticksFor(uploaded, sourced int64) map[*node]int64 {
	ticks := map[*node]int64{}
	for _, n := range isl.nodes {
		recipe := n.block.Recipe()
		// No block makes more than 4096 items of a byte.
		l := family.Limits{Ticks: uploaded << 12, Multiple: recipe.Rate.Multiple}
		if len(n.inputs) == 0 {
			l.Ticks = sourced / recipe.Outputs.Ports[0].Bytes()
		}
		for _, in := range n.inputs {
			l.Inputs = append(l.Inputs, in.supplied(ticks, uploaded))
		}
		ticks[n] = recipe.Rate.MaxTicks(0, l)
	}
	return ticks
}

// supplied returns the input's items, once its writer has come so far or so many bytes are uploaded.
func (in *input) supplied(ticks map[*node]int64, uploaded int64) int64 {
	if in.link == nil {
		return uploaded / in.bytes
	}
	writer := in.link.node
	return writer.block.Recipe().Rate.Produced(slices.Index(writer.outputs, in.link), ticks[writer])
}

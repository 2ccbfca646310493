package island

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/plan"
)

// intake returns the window that bounds the input items of one batch, for a node that waits for the device. What those
// make waits there, and must not delay a control for long.
func (n *node) intake() *window {
	if n.batch.share == 0 {
		var asked int64
		if rate := n.first.Rate; len(n.outputs) > 0 {
			asked = n.outputs[0].buffer.Floor * rate.In / rate.Out
		}
		most := min(batchBytes, n.island.info.Memory/memoryShare) / n.inputs[0].bytes
		if n.island.info.Synchronous {
			most = family.Never
		}
		n.batch = newWindow(max(stockBufferBytes/n.inputs[0].bytes, asked, 1), most, 1)
	}
	n.batch.observe(n.island.now, n.rate().Required(0, n.produced), n.island.caution())
	return &n.batch
}

// mayReadAhead reports whether the node is a loop, or gated, and has one input that goes up to a GPU.
func (n *node) mayReadAhead() bool {
	loops := slices.ContainsFunc(n.ops, func(op *plan.Op) bool { return op.Form.Loop() != nil })
	return len(n.inputs) == 1 && n.inputs[0].uploaded && n.island.info.Wide && (loops || n.first.DataDependent.Slots > 0)
}

// readAhead consumes a fast stream's uploaded items while the device is busy with the node's last batch, and reports
// whether there were any. A loop takes milliseconds over a batch of any size, and the host's buffer holds far less.
func (n *node) readAhead(c *Call) (moved bool) {
	if !n.readsAhead || n.finishing {
		return false
	}
	defer n.block.lock().Unlock()
	in, intake := n.inputs[0], n.intake()
	end := min(in.usable(), intake.taken+intake.size-intake.floor)
	if end <= in.consumed {
		return false
	}
	n.receiveTags(c.Seen)
	c.Seen, c.Inputs[0].Count, in.consumed = c.Seen[:0], end-in.consumed, end
	n.holdTags(c)
	return true
}

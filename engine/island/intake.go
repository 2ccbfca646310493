package island

import (
	"slices"

	"gocuda/engine/plan"
)

// sizeIntake bounds the input of one batch, for a node that waits for the device. What that makes waits there, and must
// neither delay a control for long nor take more than so many bytes.
func (n *node) sizeIntake(most int64) {
	in, out, rate := n.inputs[0], n.outputs[0], n.first.Rate
	floor := max(stockBufferBytes/in.bytes, out.buffer.Floor*rate.In/rate.Out, 1)
	n.intake = newWindow(floor, most/max(in.bytes, n.first.DataDependent.Slots*out.port.Bytes()), 1)
}

func (n *node) observeIntake() {
	n.intake.observe(n.island.now, n.inputs[0].consumed, n.island.caution())
}

// hasIntake reports whether the node is gated, or a loop.
func (n *node) hasIntake() bool {
	return len(n.inputs) > 0 && len(n.outputs) > 0 && (n.loops() || n.first.DataDependent.Slots > 0)
}

func (n *node) loops() bool {
	return slices.ContainsFunc(n.ops, func(op *plan.Op) bool { return op.Form.Loop() != nil })
}

// readAhead frees a fast stream's uploaded items while a GPU is busy with the node's last batch, and reports whether there
// were any. A loop takes milliseconds over a batch of any size, and the host's buffer holds far less.
func (n *node) readAhead(c *Call) (moved bool) {
	if n.intake.floor == 0 || len(n.inputs) > 1 || !n.inputs[0].uploaded || !n.island.info.Wide || n.finishing {
		return false
	}
	defer n.block.lock().Unlock()
	n.observeIntake()
	in := n.inputs[0]
	if !in.free(c, min(in.usable(), in.consumed+n.intake.size-n.intake.floor)) {
		return false
	}
	n.receiveTags(c)
	n.holdTags(c)
	return true
}

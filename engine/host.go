package engine

import "gocuda/engine/plan"

// onHost reports whether the block moves its items itself. Its island is that block alone, with an idle machine.
func (b *Block) onHost() bool { return b.Recipe().Host.Move != nil }

func (isl *island) openOnHost() (err error) {
	n := isl.nodes[0]
	isl.info.Name, isl.graph = "the host", &graph{}
	if n.first, err = n.settle(); err != nil {
		return err
	}
	for port, out := range n.outputs {
		out.port = n.first.Outputs.Ports[port]
	}
	isl.sizeWindows()
	isl.machine, err = isl.newMachine(plan.Cut(nil, false))
	return err
}

// move has a block on the host fill or take the items that a call has just counted. The caller holds the block's lock.
func (n *node) move(c *Call) error {
	move := n.block.recipe.Host.Move
	if n.renewals = nil; len(n.outputs) > 0 {
		out := c.Outputs[0]
		return move(n.produced-out.Count, out.Data[:out.Count*n.outputs[0].port.Bytes()])
	}
	in := c.Inputs[0]
	return move(n.produced-in.Count, in.Data[:in.Count*n.inputs[0].bytes])
}

// Close releases what a stopped block holds outside Go's memory. The block cannot be used afterwards.
func (b *Block) Close() {
	defer b.lock().Unlock()
	if release := b.recipe.Host.Close; release != nil {
		release()
	}
}

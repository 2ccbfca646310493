package island

// fileIO is a source or a sink that fills or empties the scheduler's buffer itself. It is an island alone, with no steps.
type fileIO struct{ plain }

func (n fileIO) work(c *Call) bool {
	defer n.block.lock().Unlock()
	n.publishLocked(c)
	move := n.block.recipe.IO.Move
	if n.changes = nil; len(n.outputs) > 0 {
		out := c.Outputs[0]
		n.island.fail(move(n.produced-out.Count, out.Data[:out.Count*n.outputs[0].port.Bytes()]))
	} else {
		in := c.Inputs[0]
		n.island.fail(move(n.produced-in.Count, in.Data[:in.Count*n.inputs[0].bytes]))
	}
	return !n.island.ended.Load()
}

// onDevice reports whether the node has a place in a plan, as all but those for file I/O do.
func (n *node) onDevice() bool {
	_, moves := n.kind.(fileIO)
	return !moves
}

// Close releases what a stopped block holds outside Go's memory.
func (b *Block) Close() {
	defer b.lock().Unlock()
	if release := b.recipe.IO.Close; release != nil {
		release()
	}
}

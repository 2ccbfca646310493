package island

// State returns a step's state after all that the block has committed, or else at the end of its last run.
func (b *Block) State(step int) (state []byte) {
	if n, isl := b.linked(); isl != nil && isl.use(func() { state = n.settledState(step) }) {
		return state
	}
	defer b.lock().Unlock()
	if step < len(b.saved) {
		return b.saved[step]
	}
	return nil
}

// settledState waits for a step to run up to what has been committed, and returns its state.
func (n *node) settledState(step int) []byte {
	stream := n.streams[step]
	if n.commit(); !stream.Stateful() {
		return nil
	}
	n.island.executor.Await(stream.Settled)
	return stream.Save()
}

// restore starts the node's steps from the state, and any history, of the last run.
func (n *node) restore() {
	guard := n.block.lock()
	saved := n.block.saved
	guard.Unlock()
	for i, state := range saved[:min(len(saved), len(n.streams))] {
		n.streams[i].Restore(state)
	}
	for _, h := range n.histories {
		if h.step < len(n.streams) {
			n.streams[h.step].SetHistory(h.port, h.elements)
		}
	}
	n.histories = nil
}

// save keeps the state of a node's steps for the block's getters and its next run, unless a setter has reset
// it meanwhile.
func (n *node) save() {
	for i := range n.streams {
		state := n.settledState(i)
		guard := n.block.lock()
		if i < len(n.block.saved) {
			n.block.saved[i] = state
		}
		guard.Unlock()
	}
}

// history is the end of what one input of a step has had.
type history struct {
	step, port int
	elements   []byte
}

// saveHistories keeps what the node's steps look back on, for a run that continues its streams.
func (n *node) saveHistories() {
	if n.inputEnded {
		return
	}
	histories := []history{}
	for i, stream := range n.streams {
		for port, in := range n.first.Steps[i].In {
			if n.ops[i].Replaced {
				continue
			}
			bytes := stream.Committed(port)
			if in.Port {
				bytes = n.inputs[in.Index].consumed * n.inputs[in.Index].bytes
			}
			if elements := stream.History(port, bytes/in.Type.Size); elements != nil {
				histories = append(histories, history{i, port, elements})
			}
		}
	}
	defer n.block.lock().Unlock()
	n.block.histories = histories
}

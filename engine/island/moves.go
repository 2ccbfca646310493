package island

import (
	"gocuda/engine/family"
	"gocuda/engine/run"
)

// Items pass through a node in four moves. It takes ticks, which consumes input and computes nothing. It releases their
// items, once it knows how many those are and what tags they have. The island downloads those that the host reads. Then
// the node reports them to the scheduler. The island's lock guards all here.

// see takes in the state of a call's buffers, and clears its results.
func (n *node) see(c *Call) {
	c.Tags = c.Tags[:0]
	for port, in := range n.inputs {
		seen := &c.Inputs[port]
		in.supplied, in.done, seen.Count = in.freed+seen.Available, seen.Done, 0
	}
	for port, out := range n.outputs {
		seen := &c.Outputs[port]
		out.window.observe(n.island.now, out.delivered-seen.Backlog, out.caution())
		if out.limit, out.free = out.window.limit(c.Multiple), seen.Data; seen.Capped || !n.onDevice() {
			out.limit = min(out.limit, out.delivered+seen.Room)
		}
	}
}

// forecast notes what input the node's next tick needs, and returns whether that has room.
func (n *node) forecast(c *Call) Status {
	b := n.block
	defer b.lock().Unlock()
	rate, next := n.rate(), n.kind.nextTick(c)
	for port, in := range n.inputs {
		n.inputEnded = n.inputEnded || in.ended()
		if end := in.consumed; b.recipe.Flushes && in.ended() && rate.Required(port, next) > end {
			b.Warn(b.change(family.BuildContext{InputEnd: &end}))
			rate = n.rate()
		}
	}
	if next > rate.End || n.readersDone(c) {
		return Finished
	}
	for port, in := range n.inputs {
		in.wanted = n.kind.wanted(c, port)
	}
	status := Ready
	for port, out := range n.outputs {
		if out.full = out.limit < n.kind.nextItems(c, port); out.full {
			if status = max(status, Full); c.Outputs[port].Done {
				status = Finished
			}
		}
	}
	return status
}

// readersDone reports whether the node is a source whose readers have all finished. Any other block goes on until its
// window is full, as stock does until its buffer is, since its other readers get samples meanwhile.
func (n *node) readersDone(c *Call) bool {
	for port, out := range n.outputs {
		if !c.Outputs[port].Done || out.buffer.Readers > 1 {
			return false
		}
	}
	return len(n.inputs) == 0
}

// take publishes all the ticks that a call allows, and reports whether that changed anything.
func (n *node) take(c *Call) (moved bool) {
	defer n.block.lock().Unlock()
	ticks, items, recipe := n.produced, n.consumed(), n.block.recipe
	n.kind.take(c)
	moved = n.produced > ticks || n.consumed() > items || n.block.recipe != recipe
	n.uncommitted = n.uncommitted || moved
	return moved
}

// consumed returns the items of all inputs together.
func (n *node) consumed() (items int64) {
	for _, in := range n.inputs {
		items += in.consumed
	}
	return items
}

// unsettled reports whether the node has ticks or packets whose results it has not been through yet.
func (n *node) unsettled() bool { return n.settled < n.produced || n.asking }

// awaitsResults reports whether the node can take no more ticks until it has heard what the last ones made.
func (n *node) awaitsResults() bool { return n.readsBack && n.unsettled() }

func (n *node) canRelease() bool {
	return n.unsettled() && !n.held() && (!n.readsBack || !n.uncommitted && n.kind.resolved())
}

// release lets the node's items go on, as far as they may, and reports whether anything changed.
func (n *node) release(c *Call) (moved bool) {
	if n.unsettled() {
		if !n.canRelease() {
			return false
		}
		n.settled, n.asking, moved = n.produced, false, true
	}
	defer n.block.lock().Unlock()
	if moved {
		n.handleEvents(c)
	}
	return n.kind.give(c) || moved
}

// report puts the items that have come down, or need not, in the call, and returns whether that has any news.
func (n *node) report(c *Call) (news bool) {
	for port, out := range n.outputs {
		arrived := out.released
		if !out.ghost() && n.onDevice() {
			arrived = out.stream().Arrived() / out.port.Bytes()
		}
		count := arrived - out.delivered
		bytes := min(count*out.port.Bytes(), int64(len(out.free)))
		if out.ghost() && n.island.debug.Poison {
			poison(out.free[:bytes])
		}
		c.Outputs[port].Count, out.delivered, out.free, news = count, arrived, out.free[bytes:], news || count > 0
	}
	return news || len(c.Tags) > 0
}

// poison fills memory with what is NaN in every floating type.
func poison(memory []byte) {
	for i := range memory {
		memory[i] = 0xff
	}
}

// launch has the executor start on all that has been published, and on the downloads that are due. It reports whether
// there was anything to start.
func (isl *island) launch() (started bool) {
	for _, n := range isl.nodes {
		if n.uncommitted && !n.held() {
			n.commit()
			started = true
		}
	}
	started = isl.executor.Advance() || started
	for _, n := range isl.externals {
		n.offer()
	}
	return isl.download() || started
}

// download starts one copy of all the items and events that the host is waiting for, unless another is under way.
func (isl *island) download() (started bool) {
	if isl.executor.Downloading() {
		return false
	}
	var fetches []run.Fetch
	var nodes []*node
	for _, n := range isl.exporters {
		if more := n.appendFetches(fetches); len(more) > len(fetches) {
			fetches, nodes = more, append(nodes, n)
		}
	}
	if fetches != nil {
		isl.executor.Download(fetches, func() {
			for _, n := range nodes {
				n.due.Store(true)
			}
		})
	}
	return fetches != nil
}

func (n *node) appendFetches(fetches []run.Fetch) []run.Fetch {
	if n.finished {
		return fetches
	}
	for _, out := range n.outputs {
		if out.ghost() {
			continue
		}
		// Downloads follow one another in the buffer, whose memory is mapped twice. Each fills half of it at most, while its
		// reader works on the other.
		stream, size := out.stream(), out.port.Bytes()
		free := out.free[stream.Taken()-out.delivered*size:]
		bytes := min(out.released*size-stream.Taken(), stream.Available(), int64(len(free)))
		if n.island.driven {
			bytes = min(bytes, max(int64(len(out.host.Memory))/4, size))
		}
		if bytes >= size {
			fetches = append(fetches, run.Fetch{Stream: stream, Into: free[:bytes/size*size], Buffer: &out.host})
		}
	}
	for i, step := range n.readBack {
		if stream := n.streams[step]; stream.Available() > 0 {
			rows := make([]byte, stream.Available())
			fetches, n.found[i] = append(fetches, run.Fetch{Stream: stream, Into: rows}), append(n.found[i], rows)
		}
	}
	return fetches
}

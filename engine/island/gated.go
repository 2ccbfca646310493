package island

import (
	"encoding/binary"
	"time"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// gated is a node whose count of outputs depends on its samples, such as a squelch or a timing loop. Its ticks are its
// input items. Each call waits for the device to say how many items those made, and gives as many as there is room for.
type gated struct {
	plain
	// slots is the most items that one tick makes.
	slots int64
	// made counts each output's items so far, and ready those of them that the block does not hold back.
	made, ready int64
	// intake bounds the ticks of one call. What they make waits on the device, and must not delay a control for long.
	intake window
}

// waiting returns the items that the node could give without more input.
func (n *gated) waiting() int64 { return n.ready - n.outputs[0].produced }

func (n *gated) work(c *Call) bool {
	count := func() { n.made = n.outputs[0].stream().Bytes() / n.outputs[0].port.Bytes() }
	if !n.upload(c) {
		return false
	}
	if n.publish(c); !n.readBack(c, count) {
		return false
	}
	n.giveWaiting(c)
	return n.download(c)
}

// limit takes no input while items wait. It stops at each tag, to learn which output item that belongs on.
func (n *gated) limit(c *Call, l family.Limits) family.Limits {
	l.Outputs, l.Ticks, l.Multiple = nil, n.produced, 1
	if n.waiting() >= c.Multiple {
		return l
	}
	if n.intake.share == 0 {
		n.intake = newWindow(max(stockBufferBytes/n.inputs[0].bytes, 1), family.Never, 1)
	}
	n.intake.observe(time.Now(), n.produced)
	l.Ticks += n.intake.size
	for _, in := range n.inputs {
		if len(in.moving) > 0 {
			l.Ticks = min(l.Ticks, n.due(in.moving[0]))
		}
	}
	return l
}

// due returns the tick at which a tag is passed on.
func (n *gated) due(tag family.Incoming) int64 {
	return tag.Offset + n.block.recipe.DataDependent.TagDelay
}

func (n *gated) nextTick(c *Call) int64 {
	if n.waiting() < c.Multiple {
		return n.produced + 1
	}
	return n.produced
}

func (n *gated) nextItems(c *Call, port int) int64 { return n.outputs[port].produced + c.Multiple }

func (n *gated) items(port int, _ int64) int64 { return n.outputs[port].produced }

func (n *gated) committedRows(*output) int64 { return n.committed * n.slots }

// moveTags puts each tag that the last call stopped at on the next item that is made.
func (n *gated) moveTags(c *Call, published bool) {
	for _, in := range n.inputs {
		for ; !published && len(in.moving) > 0 && n.due(in.moving[0]) <= in.consumed; in.moving = in.moving[1:] {
			tag := in.moving[0]
			tag.Offset = n.made
			c.Tags = append(c.Tags, n.block.recipe.Tags.Move(tag)...)
		}
	}
}

func (n *gated) giveWaiting(c *Call) {
	defer n.block.lock().Unlock()
	n.ready = n.made
	if holdBack := n.block.recipe.DataDependent.HoldBack; holdBack != nil {
		ready, tags := holdBack(n.readBackTo)
		n.ready, c.Tags = min(ready, n.made), append(c.Tags, tags...)
	}
	count := min(n.waiting(), c.Space)
	for _, out := range n.outputs {
		count = min(count, out.limit(c.Multiple)-out.produced)
	}
	count = max(count, 0) / c.Multiple * c.Multiple
	for port, out := range n.outputs {
		c.Outputs[port].Count, out.produced = count, out.produced+count
		out.committed.Store(out.produced)
	}
}

// readBack computes the ticks that a call has published, and adds the tags of the events in them. It makes a further
// call while it has the executor, and reports whether the island goes on.
func (n *node) readBack(c *Call, also func()) bool {
	found := make([][]byte, len(n.first.DataDependent.Events))
	if n.readBackTo < n.produced && !n.island.afterAdvancing(func() {
		for i, event := range n.first.DataDependent.Events {
			found[i] = n.streams[event.Step].ReadBack()
		}
		n.readBackTo = n.produced
		also()
	}) {
		return false
	}

	defer n.block.lock().Unlock()
	for i, event := range n.block.recipe.DataDependent.Events {
		// A row is its tick, and then its details.
		for rows, size := found[i], 8+4*event.Width; len(rows) > 0; rows = rows[size:] {
			tick, details := int64(binary.LittleEndian.Uint64(rows)), family.Floats(kernel.F32.Decode(rows[8:size]))
			c.Tags = append(c.Tags, event.Handle(tick, details)...)
		}
	}
	return true
}

package island

import (
	"encoding/binary"
	"math"
	"slices"

	"gocuda/engine/family"
)

// gated is a node whose count of outputs depends on its samples, such as a squelch or a timing loop. Its ticks are its
// input items. It waits for the device to say how many items those made, and gives as many as there is room for.
type gated struct {
	plain
	// slots is the most items that one tick makes.
	slots int64
	// made counts each output's items so far.
	made int64
}

// waiting returns the items that the node could give without more input.
func (n *gated) waiting() int64 { return n.made - n.outputs[0].produced }

func (n *gated) resolved() bool {
	return n.eventsArrived() && !slices.ContainsFunc(n.outputs, func(out *output) bool { return !out.stream().Computed() })
}

// limit takes no input while items wait.
func (n *gated) limit(c *Call, l family.Limits) family.Limits {
	l.Outputs, l.Ticks, l.Multiple = nil, n.produced, 1
	if n.waiting() >= c.Multiple {
		return l
	}
	n.observeIntake()
	l.Ticks += n.intake.size
	return l
}

// tickOf returns the tick at which a tag is passed on.
func (n *gated) tickOf(tag family.Incoming) int64 {
	return tag.Offset + n.block.recipe.DataDependent.TagDelay
}

func (n *gated) wanted(c *Call, port int) int64 { return n.wantedFor(port, n.nextTick(c)) }

func (n *gated) nextTick(c *Call) int64 {
	if n.waiting() < c.Multiple {
		return n.produced + 1
	}
	return n.produced
}

func (n *gated) nextItems(c *Call, port int) int64 { return n.outputs[port].produced + c.Multiple }

func (n *gated) items(port int, _ int64) int64 { return n.outputs[port].produced }

func (n *gated) committedRows(*output) int64 { return n.committed * n.slots }

// moveTags has each tag of the published ticks put on the next item that is made. Which that is, the device will say along
// with the count. A tag that lies before them can go at once.
func (n *gated) moveTags(c *Call, published bool) {
	for _, in := range n.inputs {
		for len(in.marks) < len(in.moving) {
			tag := in.moving[len(in.marks)]
			if tick := max(n.tickOf(tag), n.settled); published && tick < in.consumed {
				in.marks = append(in.marks, n.outputs[0].stream().AskRank(tick*n.slots))
			} else if !published && tick == n.settled {
				n.moveFirstTag(c, in, n.made)
			} else {
				break
			}
		}
	}
}

func (n *gated) moveFirstTag(c *Call, in *input, item int64) {
	tag := in.moving[0]
	tag.Offset, in.moving = item, in.moving[1:]
	c.Tags = append(c.Tags, n.block.recipe.Tags.Move(tag)...)
}

func (n *gated) give(c *Call) bool {
	for _, in := range n.inputs {
		for _, mark := range in.marks {
			n.moveFirstTag(c, in, mark.Rank)
		}
		in.marks = in.marks[:0]
	}
	n.made = n.outputs[0].stream().Bytes() / n.outputs[0].port.Bytes()
	count := min(n.waiting(), c.Space)
	for _, out := range n.outputs {
		count = min(count, out.limit-out.produced)
	}
	count = max(count, 0) / c.Multiple * c.Multiple
	for _, out := range n.outputs {
		out.produced += count
		out.committed, out.released = out.produced, out.produced
	}
	return count > 0
}

// eventsArrived reports whether the host has the events of all the node's ticks, and the answers about its packets.
func (n *node) eventsArrived() bool {
	for _, step := range n.readBack {
		if stream := n.streams[step]; !stream.Computed() || stream.Arrived() < stream.Bytes() {
			return false
		}
	}
	return true
}

// handleEvents adds the tags of those that have arrived.
func (n *node) handleEvents(c *Call) {
	for i, event := range n.block.recipe.DataDependent.Events {
		details := make([]float64, event.Width)
		for rows, size := slices.Concat(n.found[i]...), 4*event.Width; len(rows) > 0; rows = rows[size:] {
			var tick int64
			if event.Every > 0 {
				tick = (n.settled/event.Every - int64(len(rows))/size) * event.Every
			} else {
				tick, rows = int64(binary.LittleEndian.Uint64(rows)), rows[8:]
			}
			for j := range details {
				details[j] = float64(math.Float32frombits(binary.LittleEndian.Uint32(rows[4*j:])))
			}
			c.Tags = append(c.Tags, event.Handle(tick, details)...)
		}
		n.found[i] = nil
	}
}

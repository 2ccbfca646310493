package engine

import (
	"encoding/binary"
	"time"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

// survey is what a node knows from its samples.
type survey struct {
	// slots are those of the recipes.
	slots int64
	// ticks have been computed, and have made items for each output of a gated node.
	ticks, items int64
	// ready are the items that it does not hold back.
	ready int64
	// intake bounds the ticks of one call. What they make waits on the device, and must not delay a control for long.
	intake window
}

func (n *node) gated() bool { return n.survey.slots > 0 }

func (n *node) tagDelay() int64 { return n.block.recipe.Survey.TagDelay }

// items returns an output's items after so many ticks. Those of a gated node follow from its survey instead.
func (n *node) items(port int, ticks int64) int64 {
	if n.gated() {
		return n.outputs[port].produced
	}
	return n.pace().Items(port, ticks)
}

// waiting returns the items that a gated node could give.
func (n *node) waiting() int64 { return n.survey.ready - n.outputs[0].produced }

// gatedTicks returns how far a gated node may go in a call. It stops at each tag, to learn the tag's place.
func (n *node) gatedTicks(c *Call) int64 {
	if n.waiting() >= c.Multiple {
		return n.produced
	}
	intake := &n.survey.intake
	if intake.share == 0 {
		*intake = newWindow(max(stockBufferBytes/n.inputs[0].bytes, 1), block.Never, 1)
	}
	intake.observe(time.Now(), n.produced)
	ticks := n.produced + intake.size
	for _, in := range n.inputs {
		if len(in.moving) > 0 {
			ticks = min(ticks, in.moving[0].Offset+n.tagDelay())
		}
	}
	return ticks
}

// passGatedTags moves the tags that a gated node has come to.
func (n *node) passGatedTags(c *Call) {
	for _, in := range n.inputs {
		for ; len(in.moving) > 0 && in.moving[0].Offset+n.tagDelay() <= in.consumed; in.moving = in.moving[1:] {
			tag := in.moving[0]
			tag.Offset = n.survey.items
			c.Tags = append(c.Tags, n.block.recipe.Tags.Move(tag)...)
		}
	}
}

// learn computes the ticks that the call has published, and adds the counts and tags that follow from their samples.
func (n *node) learn(c *Call) bool {
	watches := n.first.Survey.Watches
	if !n.gated() && watches == nil {
		return true
	}
	findings := make([][]byte, len(watches))
	if n.survey.ticks < n.produced && !n.island.afterAdvancing(func() {
		for i, watch := range watches {
			findings[i] = n.streams[watch.Step].Collect()
		}
		if n.survey.ticks = n.produced; n.gated() {
			n.survey.items = n.outputs[0].stream().Bytes() / n.outputs[0].port.Bytes()
		}
	}) {
		return false
	}

	defer n.block.lock().Unlock()
	for i, watch := range n.block.recipe.Survey.Watches {
		for rows, size := findings[i], 8+4*watch.Width; len(rows) > 0; rows = rows[size:] {
			tick, details := int64(binary.LittleEndian.Uint64(rows)), block.Floats(kernel.F32.Decode(rows[8:size]))
			c.Tags = append(c.Tags, watch.Found(tick, details)...)
		}
	}
	if n.gated() {
		n.giveWaiting(c)
	}
	return true
}

func (n *node) giveWaiting(c *Call) {
	n.survey.ready = n.survey.items
	if settle := n.block.recipe.Survey.Settle; settle != nil {
		ready, tags := settle(n.survey.ticks)
		n.survey.ready, c.Tags = min(ready, n.survey.items), append(c.Tags, tags...)
	}
	count := min(n.waiting(), c.Space)
	for _, out := range n.outputs {
		count = min(count, out.limit(c.Multiple)-out.produced)
	}
	count = max(count, 0) / c.Multiple * c.Multiple
	for port, out := range n.outputs {
		c.Outputs[port].Count, out.produced = count, out.produced+count
		out.decided.Store(out.produced)
	}
}

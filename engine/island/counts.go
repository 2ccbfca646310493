package island

import (
	"slices"

	"gocuda/engine/family"
)

// The block's lock guards all here. Counts are cumulative: from the start of the run.

// limits returns how far a call's input, its space and the windows let the node go.
func (n *node) limits(c *Call) family.Limits {
	l := family.Limits{Inputs: n.limited[:len(n.inputs)], Outputs: n.limited[len(n.inputs):], Ticks: n.produced + c.Space, Multiple: c.Multiple}
	for port, in := range n.inputs {
		l.Inputs[port] = in.consumed + int64(len(c.Inputs[port].Data))/in.bytes
	}
	for port, out := range n.outputs {
		l.Outputs[port] = min(out.produced+c.Space, out.limit(c.Multiple))
	}
	return n.kind.limit(c, l)
}

// limit returns the count up to which the output's window lets it produce.
func (o *output) limit(multiple int64) int64 {
	return o.window.taken + max(o.window.size, o.window.floor+multiple-1)
}

// planCall returns the tick that the node reaches within some limits, and overwrites l.Inputs with what it has consumed
// by then. If the tick after that lacks input, the node consumes what there is towards it, as history stays on the device.
func (n *node) planCall(l family.Limits) int64 {
	rate, starved := n.rate(), false
	end := rate.MaxTicks(n.produced, l)
	next := min(end+l.Multiple, max(rate.End, end))
	for port, supplied := range l.Inputs {
		starved = starved || next > end && rate.Required(port, next) > supplied
	}
	if !starved {
		next = end
	}
	for port, in := range n.inputs {
		wanted := in.consumed
		if next > n.produced {
			wanted = rate.Required(port, next)
		}
		if starved && len(n.outputs) == 0 {
			// GNU Radio ends a sink once any input is empty and done, though another may still bring the rest of a tick.
			wanted = max(wanted-1, rate.Required(port, end))
		}
		if rate.Consumed != nil {
			wanted = max(wanted, rate.Consumed(port, end))
		}
		l.Inputs[port] = max(min(l.Inputs[port], wanted), in.consumed)
	}
	return end
}

// preview returns the tick that a call would reach, and what it would have consumed of each input. Control tags could
// change the rate on the way, so for a block that obeys any it returns the limits themselves.
func (n *node) preview(c *Call) (end int64, consumed []int64) {
	defer n.block.lock().Unlock()
	l := n.limits(c)
	if n.first.Tags.Control != nil {
		return l.Ticks, l.Inputs
	}
	return n.planCall(l), l.Inputs
}

// publish fills in the call's counts and tags. It computes no sample.
func (n *node) publish(c *Call) {
	defer n.block.lock().Unlock()
	n.publishLocked(c)
}

func (n *node) publishLocked(c *Call) {
	n.receiveTags(c.Seen)
	c.Seen = c.Seen[:0]
	n.kind.moveTags(c, false)
	whole := n.limits(c)
	for port, in := range n.inputs {
		whole.Inputs[port], c.Inputs[port].Count = min(whole.Inputs[port], in.available()), 0
	}
	for port := range n.outputs {
		c.Outputs[port].Count = 0
	}
	// Go up to each control tag under the old parameters, and apply it once all before it is out.
	for len(n.controlTags) > 0 {
		tag, before := n.controlTags[0], whole
		before.Inputs = slices.Clone(whole.Inputs)
		before.Inputs[0] = min(before.Inputs[0], tag.Offset)
		n.proceed(c, n.planCall(before), before.Inputs)
		if n.inputs[0].consumed < tag.Offset || n.rate().Required(0, n.produced+c.Multiple) <= tag.Offset {
			whole.Ticks = n.produced
			copy(whole.Inputs, before.Inputs)
			break
		}
		n.controlTags = n.controlTags[1:]
		n.applyTag(tag, before)
	}
	n.proceed(c, n.planCall(whole), whole.Inputs)
	c.RateOut, c.RateIn, c.TagsHeld = n.rate().Out, n.rate().In, 0
	for _, in := range n.inputs {
		if len(in.moving) > 0 {
			c.TagsHeld = max(c.TagsHeld, in.consumed-in.moving[0].Offset)
		}
	}
}

// proceed takes the node to a tick and each input to a count, and adds the difference to the call.
func (n *node) proceed(c *Call, end int64, consumed []int64) {
	for port, in := range n.inputs {
		c.Inputs[port].Count += consumed[port] - in.consumed
		in.consumed = consumed[port]
	}
	n.commitTicks(end)
	n.kind.moveTags(c, true)
	n.addOwnTags(c, end)
	for port, out := range n.outputs {
		if end > n.produced {
			items := n.kind.items(port, end)
			c.Outputs[port].Count, out.produced = c.Outputs[port].Count+items-out.produced, items
		}
	}
	n.produced = end
}

// commitTicks fixes the parameters of the ticks before one, after making the changes that were scheduled among them.
func (n *node) commitTicks(ticks int64) {
	b := n.block
	for len(b.scheduled) > 0 && *b.scheduled[0].At < ticks {
		due := b.scheduled[0]
		b.scheduled = b.scheduled[1:]
		n.commitTicks(*due.At)
		b.Warn(b.change(family.BuildContext{Changes: due.Values, ByMessage: true}))
	}
	rate, further := n.rate(), ticks > n.committed
	if further && rate.AlignChange != nil {
		ticks = rate.AlignChange(ticks)
	}
	for port, in := range n.inputs {
		needed := max(in.needed.Load(), in.consumed)
		if further {
			needed = max(needed, rate.Required(port, ticks))
		}
		in.needed.Store(needed)
	}
	if further {
		n.committed = ticks
		for port, out := range n.outputs {
			out.committed.Store(n.kind.items(port, ticks))
		}
	}
}

// available returns how many items of an input the device has, or can compute.
func (in *input) available() int64 {
	switch {
	case in.link != nil:
		return in.link.committed.Load()
	case in.uploaded:
		return in.upload.Arrived() / in.bytes
	}
	return family.Never
}

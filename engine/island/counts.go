package island

import (
	"slices"

	"gocuda/engine/family"
)

// The block's lock guards all here. Counts are cumulative: from the start of the run.

// limits returns how far a call's space and the windows let the node go, if it has so many items of each input.
func (n *node) limits(c *Call, items func(*input) int64) family.Limits {
	l := family.Limits{Inputs: n.limited[:len(n.inputs)], Outputs: n.limited[len(n.inputs):], Ticks: n.produced + c.Space, Multiple: c.Multiple}
	for port, in := range n.inputs {
		l.Inputs[port] = items(in)
		// An input that is only dropped keeps in step with the others, as far as the scheduler has supplied it.
		if consumed := n.rate().Consumed; consumed != nil && items(in) < in.supplied {
			l.Ticks = min(l.Ticks, n.produced+max(items(in)-consumed(port, n.produced), 0))
		}
	}
	if n.rate().Gradual {
		slowest := slices.Min(l.Inputs)
		for port := range l.Inputs {
			l.Inputs[port] = slowest
		}
	}
	for port, out := range n.outputs {
		l.Outputs[port] = min(out.produced+c.Space, out.limit)
	}
	return n.kind.limit(c, l)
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
		if rate.Consumed != nil {
			wanted = max(wanted, rate.Consumed(port, end))
		}
		l.Inputs[port] = max(min(l.Inputs[port], wanted), in.consumed)
	}
	return end
}

// publish fills in what a call consumes, and its tags. It computes no sample.
func (n *node) publish(c *Call) {
	n.receiveTags(c)
	n.kind.moveTags(c, false)
	whole := n.limits(c, (*input).usable)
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
	c.RateOut, c.RateIn = n.rate().Out, n.rate().In
	n.holdTags(c)
}

// holdTags has the scheduler keep those whose items are freed, and that the node has yet to pass on.
func (n *node) holdTags(c *Call) {
	c.TagsHeld = 0
	for _, in := range n.inputs {
		if len(in.moving) > 0 {
			c.TagsHeld = max(c.TagsHeld, in.freed-in.moving[0].Offset)
		}
	}
}

// proceed takes the node to a tick and each input to a count, and adds the difference to the call.
func (n *node) proceed(c *Call, end int64, consumed []int64) {
	for port, in := range n.inputs {
		in.consumed = consumed[port]
		in.free(c, in.consumed)
	}
	n.commitTicks(end)
	n.kind.moveTags(c, true)
	n.addOwnTags(c, end)
	for port, out := range n.outputs {
		if end > n.produced {
			out.produced = n.kind.items(port, end)
		}
	}
	n.produced = end
}

// free gives the items before a count back to the scheduler, and reports whether there were any.
func (in *input) free(c *Call, count int64) bool {
	more := max(count-in.freed, 0)
	c.Inputs[in.port].Count += more
	in.freed += more
	return more > 0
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
		if in.needed = max(in.needed, in.consumed); further {
			in.needed = max(in.needed, rate.Required(port, ticks))
		}
	}
	if further {
		n.committed = ticks
		for port, out := range n.outputs {
			out.committed = n.kind.items(port, ticks)
		}
	}
}

// usable returns how many items of an input the scheduler has supplied, and the device has or can compute.
func (in *input) usable() int64 {
	if in.uploaded {
		return min(in.supplied, in.feed.upload.Arrived()/in.bytes)
	}
	return in.supplied
}

// exhausted reports whether all that the input will ever get is usable. Any of a buffer's readers can mark it as done, but
// the items that its writer has made by then still count.
func (in *input) exhausted() bool {
	return in.done && in.usable() == in.supplied && (in.link == nil || in.link.node.finished || in.link.node.drained())
}

// ended reports whether the input has no item left, and will get none.
func (in *input) ended() bool { return in.consumed == in.supplied && in.exhausted() }

package island

import (
	"cmp"
	"math/bits"
	"slices"

	"gocuda/engine/family"
)

// A tag that a twin makes stays in the engine for as long as it crosses links that the host does not read. The scheduler
// takes microseconds over each tag at each block, which is longer than a device takes over a packet. So the driver does
// here what the scheduler does for all other tags. The island's lock guards all here.

// sendLinkedTags takes out of a call the tags that the scheduler need not be given, and hands them to their readers.
func (n *node) sendLinkedTags(c *Call) {
	// A reader ranks the scheduler's tags last. So once one has gone that way, later ones of its key and item follow it.
	type place struct {
		port   int
		offset int64
		key    string
	}
	kept, copied := c.Tags[:0], map[place]bool{}
	overruled := n.first.Tags.MovesByPolicy() && c.Policy != family.Moved
	for i := range c.Tags {
		switch tag := &c.Tags[i]; {
		case tag.Moved && overruled:
		case !n.staysInEngine(tag) || len(copied) > 0 && copied[place{tag.Port, tag.Offset, tag.Key}]:
			if tag.Moved && tag.Port < len(n.outputs) && n.outputs[tag.Port].ghost() {
				copied[place{tag.Port, tag.Offset, tag.Key}] = true
			}
			kept = append(kept, *tag)
		default:
			if tag.Signed {
				tag.Signed, tag.Source = false, n.connections.Alias
			}
			for _, in := range n.outputs[tag.Port].links {
				in.receive(*tag, len(c.Tags)-i)
			}
		}
	}
	c.Tags = kept
}

func (n *node) staysInEngine(tag *family.Tag) bool {
	switch tag.Value.(type) {
	case family.Copy, family.Serialized, family.Published:
		return false
	}
	return tag.Port < len(n.outputs) && n.outputs[tag.Port].ghost()
}

// receive queues a tag that has come over the link, if the input's block has any use for it. Up to so many come with it.
func (in *input) receive(tag family.Tag, batch int) {
	n := in.node
	reads, passes := n.first.Tags.ReadsInput(in.port), len(n.outputs) > 0 && n.call.Policy <= family.OneToOne
	if !reads && !passes {
		return
	}
	count, every := int64(1), int64(0)
	if series, ok := tag.Value.(family.Series); ok {
		tag.Value, count, every, batch = series.Value, series.Count, series.Every, batch+int(series.Count)
	}
	// A tag that comes after its item is missed, as in stock.
	for delay := n.call.Inputs[in.port].TagDelay; count > 0; tag.Offset, count = tag.Offset+every, count-1 {
		if reads && tag.Offset+delay >= in.supplied {
			in.unseen.add(&tag, batch)
		}
		if passes && tag.Offset+delay >= in.freed {
			in.unpassed.add(&tag, batch)
		}
	}
}

// seeLinkedTags adds those on the supplied items to the ones that the scheduler has shown.
func (n *node) seeLinkedTags(c *Call) {
	before := len(c.Seen)
	for port, in := range n.inputs {
		delay := c.Inputs[port].TagDelay
		tags := in.unseen.take(in.supplied - delay)
		c.Seen = slices.Grow(c.Seen, len(tags))
		for i := range tags {
			c.Seen = append(c.Seen, family.Incoming{Port: port, Offset: tags[i].Offset + delay, Key: tags[i].Key, Made: &tags[i]})
		}
	}
	// The scheduler's tags come from further upstream, so on one item stock would have them last.
	fromScheduler := func(tag family.Incoming) bool { return tag.Made == nil }
	if len(c.Seen) > before && slices.ContainsFunc(c.Seen[:before], fromScheduler) {
		rank := func(tag family.Incoming) int64 {
			if fromScheduler(tag) {
				return 2*tag.Offset + 1
			}
			return 2 * tag.Offset
		}
		slices.SortStableFunc(c.Seen, func(a, b family.Incoming) int { return cmp.Compare(rank(a), rank(b)) })
	}
}

// propagateLinkedTags adds to a call those on the items that it consumes, as the block's policy says.
func (n *node) propagateLinkedTags(c *Call) {
	for port, in := range n.inputs {
		delay := c.Inputs[port].TagDelay
		tags := in.unpassed.before(in.freed - delay)
		if len(tags) == 0 {
			continue
		}
		rate := &n.block.Recipe().Rate
		for _, tag := range tags {
			tag.Offset, tag.Moved = scaled(tag.Offset+delay, rate.Out, rate.In), false
			for tag.Port = range n.outputs {
				if c.Policy == family.AllToAll || c.Policy == family.OneToOne && tag.Port == port {
					c.Tags = append(c.Tags, tag)
				}
			}
		}
		in.unpassed.drop(len(tags))
	}
}

// scaled returns offset · out / in, rounded to the nearest item, and halves upwards.
func scaled(offset, out, in int64) int64 {
	if out == in {
		return offset
	}
	high, low := bits.Mul64(uint64(offset), uint64(out))
	if high >= uint64(in)/2+1 {
		return family.Never
	}
	quotient, remainder := bits.Div64(high, low, uint64(in))
	return int64(min(quotient+2*remainder/uint64(in), uint64(family.Never)))
}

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

// tagPlace is where tags can meet: on one item of one output, under one key.
type tagPlace struct {
	port   int
	offset int64
	key    string
}

// sendLinkedTags takes out of a call the tags that the scheduler need not be given, and hands them to their readers. Then
// it passes on the tags of the items that the call consumes.
func (n *node) sendLinkedTags(c *Call) {
	// A reader ranks the scheduler's tags last. So once one has gone that way, later ones of its key and item follow it.
	kept, copied := c.Tags[:0], map[tagPlace]bool{}
	overruled := n.first.Tags.MovesByPolicy() && c.Policy != family.Moved
	var labels []family.Label
	for i := range c.Tags {
		switch tag := &c.Tags[i]; {
		case tag.Moved && overruled:
		case !n.staysInEngine(tag) || len(copied) > 0 && copied[tagPlace{tag.Port, tag.Offset, tag.Key}]:
			if tag.Moved && tag.Port < len(n.outputs) && n.outputs[tag.Port].ghost() {
				copied[tagPlace{tag.Port, tag.Offset, tag.Key}] = true
			}
			kept = append(kept, *tag)
		default:
			if labels == nil {
				labels = make([]family.Label, len(c.Tags))
			}
			label, series := &labels[i], family.Series{Value: tag.Value, Count: 1}
			if many, ok := tag.Value.(family.Series); ok {
				series = many
			}
			if label.Key, label.Source, label.Value = tag.Key, tag.Source, series.Value; tag.Signed {
				label.Source = n.connections.Alias
			}
			for k := range series.Count {
				n.outputs[tag.Port].send(linkedTag{tag.Offset + k*series.Every, label})
			}
		}
	}
	c.Tags = kept
	n.propagateLinkedTags(c, copied)
}

func (n *node) staysInEngine(tag *family.Tag) bool {
	switch tag.Value.(type) {
	case family.Copy, family.Serialized, family.Published:
		return false
	}
	return tag.Port < len(n.outputs) && n.outputs[tag.Port].ghost()
}

// send queues a tag for each reader that has a use for it. One that comes after its item is missed, as in stock.
func (o *output) send(tag linkedTag) {
	for _, in := range o.links {
		n := in.node
		item := tag.offset + n.call.Inputs[in.port].TagDelay
		if item >= in.supplied && n.first.Tags.ReadsInput(in.port) {
			in.unseen.add(tag)
		}
		if item >= in.freed && len(n.outputs) > 0 && n.call.Policy <= family.OneToOne {
			in.unpassed.add(tag)
		}
	}
}

// seeLinkedTags adds those on the supplied items to the ones that the scheduler has shown.
func (n *node) seeLinkedTags(c *Call) {
	before := len(c.Seen)
	for port, in := range n.inputs {
		delay := c.Inputs[port].TagDelay
		tags := in.unseen.before(in.supplied - delay)
		c.Seen = slices.Grow(c.Seen, len(tags))
		for _, tag := range tags {
			c.Seen = append(c.Seen, family.Incoming{Port: port, Offset: tag.offset + delay, Key: tag.Key, Made: tag.Label})
		}
		in.unseen.drop(len(tags))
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

// propagateLinkedTags passes on those of the items that a call consumes, as the block's policy says. The scheduler gets those
// that the host may read, and those that must follow one that it has copied.
func (n *node) propagateLinkedTags(c *Call, copied map[tagPlace]bool) {
	for port, in := range n.inputs {
		delay := c.Inputs[port].TagDelay
		tags := in.unpassed.before(in.freed - delay)
		if len(tags) == 0 {
			continue
		}
		rate := &n.block.Recipe().Rate
		for to, out := range n.outputs {
			if c.Policy != family.AllToAll && (c.Policy != family.OneToOne || to != port) {
				continue
			}
			for _, tag := range tags {
				tag.offset = scaled(tag.offset+delay, rate.Out, rate.In)
				if out.ghost() && (len(copied) == 0 || !copied[tagPlace{to, tag.offset, tag.Key}]) {
					out.send(tag)
				} else {
					c.Tags = append(c.Tags, family.Tag{Port: to, Offset: tag.offset, Key: tag.Key, Value: tag.Value, Source: tag.Source})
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

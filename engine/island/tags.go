package island

import (
	"slices"

	"github.com/pkg/errors"

	"gocuda/engine/family"
)

// receiveTags queues the incoming tags that the block obeys, and those that it passes on itself.
func (n *node) receiveTags(c *Call) {
	rules := n.block.recipe.Tags
	for _, tag := range c.Seen {
		if rules.Control[tag.Key] != nil && tag.Port == 0 {
			n.controlTags = append(n.controlTags, tag)
		}
		if in := n.inputs[tag.Port]; rules.Move != nil {
			in.moving = append(in.moving, tag)
		}
	}
	c.Seen = c.Seen[:0]
}

// applyTag makes the change that a control tag asks for. One that the block cannot follow is logged.
func (n *node) applyTag(tag family.Incoming, before family.Limits) {
	b := n.block
	if rate := n.rate(); rate.Fixed {
		// A user's output multiple may have kept back ticks that belong before the tag.
		n.commitTicks(rate.MaxTicks(n.produced, family.Limits{Inputs: before.Inputs, Ticks: n.produced + before.Multiple, Multiple: rate.Multiple}))
	}
	changes, err := b.Twin.Check(b.recipe.Tags.Control[tag.Key](tag.Value()))
	if err == nil {
		err = b.change(family.BuildContext{Changes: changes})
	}
	b.Warn(errors.WithMessagef(err, "in the %s tag on item %d", tag.Key, tag.Offset))
}

// addOwnTags adds those that the block makes on the ticks before one.
func (n *node) addOwnTags(c *Call, end int64) {
	b := n.block
	if emit := b.recipe.Tags.Emit; emit != nil && end > n.produced {
		c.Tags = append(c.Tags, emit(n.produced, end)...)
	}
	b.tags = slices.DeleteFunc(b.tags, func(tag family.Tag) bool {
		if tag.Offset < end {
			c.Tags = append(c.Tags, tag)
		}
		return tag.Offset < end
	})
}

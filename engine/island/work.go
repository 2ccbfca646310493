package island

import (
	"time"

	"github.com/pkg/errors"

	"gocuda/engine/family"
)

// A scheduler may also give each block its turn, as programs in C do. A Work makes the moves of a visit, and waits for each.

// join returns the block's node, once its island is open, or nil if it is not running.
func (b *Block) join() *node {
	n := b.running()
	if n != nil && !n.joined {
		Open(b)
		n.joined = true
	}
	return n
}

// enter returns the block's node, or nil if it cannot work.
func (b *Block) enter(c *Call) *node {
	n := b.join()
	if n == nil {
		return nil
	}
	if len(c.Inputs) != len(n.inputs) || len(c.Outputs) != len(n.outputs) || c.Multiple < 1 {
		n.island.fail(errors.Errorf("a call to %s does not match its ports", n.connections.Alias))
	}
	if n.island.ended.Load() {
		return nil
	}
	return n
}

// Forecast says what Work needs, and whether it has room.
func (b *Block) Forecast(c *Call) (status Status) {
	for port := range c.Inputs {
		c.Inputs[port].Available = 0
	}
	for port := range c.Outputs {
		c.Outputs[port].Room = family.Never / 2 // only the window is asked
	}
	n := b.enter(c)
	if n == nil || !n.island.use(func() {
		n.island.now = time.Now()
		n.see(c)
		status = n.forecast(c)
		for port, in := range n.inputs {
			c.Inputs[port].Count = in.wanted
		}
	}) {
		return Finished
	}
	return status
}

// Work follows a Forecast.
func (b *Block) Work(c *Call) Status {
	n := b.enter(c)
	if n == nil {
		return Finished
	}
	for port, in := range n.inputs {
		c.Inputs[port].Available = int64(len(c.Inputs[port].Data)) / in.bytes
	}
	for port := range c.Outputs {
		c.Outputs[port].Room, c.Outputs[port].Capped = c.Space, true
	}
	isl := n.island
	isl.use(func() {
		n.see(c)
		n.seeFeeds(c)
		n.take(c)
		isl.launch()
	})
	n.kind.awaitOwner()
	if !isl.use(func() {
		n.release(c)
		isl.launch()
		if n.report(c); isl.executor.Saturated() {
			isl.executor.Watch()
		}
	}) || n.finishing {
		return Finished
	}
	return Ready
}

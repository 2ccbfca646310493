package engine

import (
	"slices"
	"time"

	"github.com/pkg/errors"
)

// Call is what passes between the scheduler and a block in Forecast and Work.
type Call struct {
	Inputs  []Input
	Outputs []Output
	// Space is the most items that Work may produce, and Multiple what their number must be a multiple of.
	Space, Multiple int64

	// Produced and Tags are results of Work.
	Produced int64
	Tags     []Tag
}

// Input is one input in a call.
type Input struct {
	// Data holds the items that are available. Only Work reads it.
	Data []byte
	// Count is a result: of Forecast, the items that Work needs; of Work, those that it consumed.
	Count int64
}

// Output is one output in a call.
type Output struct {
	// Data has room for Space items. Only Work writes it.
	Data []byte
	// Backlog is the items that the slowest reader has yet to take.
	Backlog int64
	// Done means that a reader has finished.
	Done bool
}

// Status tells the scheduler what to do next.
type Status int

// The values of Status.
const (
	// Ready means that Work can go on, given its input.
	Ready Status = iota
	// Full means that a reader must take some output first. The scheduler waits; the engine never does.
	Full
	// Finished means that the block will produce nothing more.
	Finished
)

// enter returns the block's node with its island locked, after the handshake if no neighbour has made it yet.
// It returns nil, with nothing locked, if the block is not running.
func (b *Block) enter() *node {
	for {
		guard := b.lock()
		if b.island.Load() != nil {
			return b.node
		}
		islands := func() []*island {
			defer guard.Unlock()
			if b.node == nil {
				return nil
			}
			return board.handshake(b.node)
		}()
		if islands == nil {
			return nil
		}
		for _, isl := range islands {
			isl.openAndUnlock()
		}
	}
}

// Forecast says what Work needs, and whether it has room.
func (b *Block) Forecast(c *Call) Status {
	n := b.enter()
	if n == nil {
		return Finished
	}
	defer n.island.Unlock()
	n.awake = true
	if !n.fits(c) || n.island.failed() {
		return Finished
	}
	for port, in := range n.inputs {
		c.Inputs[port].Count = n.pace.Needs(port, n.produced+c.Multiple) - in.consumed
	}
	status, now := Ready, time.Now()
	for port, out := range n.outputs {
		out.window.observe(now, n.produced-c.Outputs[port].Backlog)
		if out.limit(c.Multiple) < n.produced+c.Multiple {
			if status = max(status, Full); c.Outputs[port].Done {
				status = Finished
			}
		}
	}
	return status
}

// fits checks a call against the hookup.
func (n *node) fits(c *Call) bool {
	if len(c.Inputs) != len(n.inputs) || len(c.Outputs) != len(n.outputs) || c.Multiple < 1 {
		n.island.fail(errors.Errorf("a call to %s does not match its ports", n.hookup.Alias))
		return false
	}
	return true
}

// limit returns the most items in all that the output's window allows.
func (o *output) limit(multiple int64) int64 {
	return o.window.taken + max(o.window.size, o.window.floor+multiple-1)
}

// Work uploads what it consumes from the host, publishes its counts, and downloads what the host reads. It follows
// a Forecast. Between twins it moves no sample.
func (b *Block) Work(c *Call) Status {
	c.Produced, c.Tags = 0, c.Tags[:0]
	n := b.enter()
	if n == nil {
		return Finished
	}
	downloading, ok := n.publish(c)
	if !ok {
		return Finished
	}
	if downloading {
		if err := n.arrival.Wait(); err != nil {
			defer b.lock().Unlock()
			n.island.fail(err)
			return Finished
		}
	}
	return Ready
}

// publish does all of Work but the wait for its downloads, and unlocks the island.
func (n *node) publish(c *Call) (downloading, ok bool) {
	isl := n.island
	defer isl.Unlock()
	if !n.fits(c) || isl.failed() {
		return false, false
	}
	end := n.produced + c.Space
	for _, out := range n.outputs {
		end = min(end, out.limit(c.Multiple))
	}
	end = n.furthest(n.produced, end, c.Multiple, func(in *input) int64 {
		return in.consumed + int64(len(c.Inputs[in.port].Data))/in.bytes
	})
	for port, in := range n.inputs {
		c.Inputs[port].Count = n.pace.Needs(port, end) - in.consumed
	}
	n.upload(c)
	if isl.failed() {
		return false, false
	}

	n.decide(end)
	c.Produced, n.produced = end-n.produced, end
	for port, in := range n.inputs {
		in.consumed += c.Inputs[port].Count
	}
	n.block.tags = slices.DeleteFunc(n.block.tags, func(tag Tag) bool {
		if tag.Offset < end {
			c.Tags = append(c.Tags, tag)
		}
		return tag.Offset < end
	})
	downloading = n.download(c)
	return downloading, !isl.failed()
}

// upload sends what the call consumes from the host. The island is unlocked during each copy.
func (n *node) upload(c *Call) {
	for port, in := range n.inputs {
		if count := c.Inputs[port].Count; in.link == nil && in.consumed+count > in.onDevice() {
			func() {
				n.island.Unlock()
				defer n.island.Lock()
				in.upload.Send(n.island, in.consumed*in.bytes, c.Inputs[port].Data[:count*in.bytes])
			}()
		}
	}
}

// download queues the copies of the call's items that the host reads, and reports whether there are any.
func (n *node) download(c *Call) (queued bool) {
	isl := n.island
	for port, out := range n.outputs {
		host := c.Outputs[port].Data[:c.Produced*out.port.Bytes()]
		switch {
		case len(host) == 0:
		case !out.ghost():
			if !out.stream().Computed(len(host)) {
				isl.advance()
			}
			out.stream().Download(host)
			queued = true
		case isl.debug.poison:
			for i := range host {
				host[i] = 0xff
			}
		}
	}
	if queued {
		isl.machine.Mark(n.arrival)
	}
	return queued
}

package engine

import (
	"math"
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

// enter returns the block's node, once its island is open, or nil if it cannot work.
func (b *Block) enter(c *Call) *node {
	n := b.running()
	if n == nil {
		return nil
	}
	if !n.joined {
		for _, isl := range board.handshake(n) {
			isl.openAndUnlock()
		}
		n.joined = n.island.use(func() {})
	}
	if len(c.Inputs) != len(n.inputs) || len(c.Outputs) != len(n.outputs) || c.Multiple < 1 {
		n.island.fail(errors.Errorf("a call to %s does not match its ports", n.hookup.Alias))
	}
	if n.island.ended.Load() {
		return nil
	}
	return n
}

// Forecast says what Work needs, and whether it has room.
func (b *Block) Forecast(c *Call) Status {
	n := b.enter(c)
	if n == nil {
		return Finished
	}
	defer b.lock().Unlock()
	n.awake = true
	for port, in := range n.inputs {
		c.Inputs[port].Count = n.pace().Needs(port, n.produced+c.Multiple) - in.consumed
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

// limit returns the most items in all that the output's window allows.
func (o *output) limit(multiple int64) int64 {
	return o.window.taken + max(o.window.size, o.window.floor+multiple-1)
}

// Work uploads what it consumes from the host, publishes its counts, and downloads what the host reads. It follows
// a Forecast. Between twins it moves no sample.
func (b *Block) Work(c *Call) Status {
	c.Produced, c.Tags = 0, c.Tags[:0]
	n := b.enter(c)
	if n == nil || !n.upload(c) {
		return Finished
	}
	n.publish(c)
	if !n.download(c) {
		return Finished
	}
	return Ready
}

// end returns the most output items in all that a call allows, if no more input can be had than bound gives.
func (n *node) end(c *Call, bound func(*input) int64) int64 {
	end := n.produced + c.Space
	for _, out := range n.outputs {
		end = min(end, out.limit(c.Multiple))
	}
	end = n.furthest(n.produced, end, c.Multiple, func(in *input) int64 {
		return min(in.consumed+int64(len(c.Inputs[in.port].Data))/in.bytes, bound(in))
	})
	for port, in := range n.inputs {
		c.Inputs[port].Count = n.pace().Needs(port, end) - in.consumed
	}
	return end
}

// upload sends what the call will consume from the host, and reports whether it arrived.
func (n *node) upload(c *Call) bool {
	if !slices.ContainsFunc(n.inputs, func(in *input) bool { return in.link == nil }) {
		return true
	}
	guard := n.block.lock()
	n.end(c, func(*input) int64 { return math.MaxInt64 })
	guard.Unlock()
	for port, in := range n.inputs {
		if in.link == nil {
			n.island.fail(in.upload.Send(in.consumed*in.bytes, c.Inputs[port].Data[:c.Inputs[port].Count*in.bytes]))
		}
	}
	return !n.island.ended.Load()
}

// publish settles the call's counts and tags.
func (n *node) publish(c *Call) {
	defer n.block.lock().Unlock()
	end := n.end(c, (*input).onDevice)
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
}

// download fetches the call's items that the host reads, and reports whether they arrived.
func (n *node) download(c *Call) bool {
	isl := n.island
	host := func(port int) []byte { return c.Outputs[port].Data[:c.Produced*n.outputs[port].port.Bytes()] }
	wanted := false
	for port, out := range n.outputs {
		if wanted = wanted || !out.ghost(); out.ghost() && isl.debug.poison {
			poison(host(port))
		}
	}
	if !wanted || c.Produced == 0 {
		return true
	}
	queued := isl.use(func() {
		for port, out := range n.outputs {
			if out.ghost() {
				continue
			}
			if !out.stream().Computed(len(host(port))) {
				isl.advance()
			}
			out.stream().Download(host(port))
		}
		isl.machine.Mark(n.arrival)
	})
	if queued {
		isl.fail(n.arrival.Wait())
	}
	return !isl.ended.Load()
}

// poison fills memory with what is NaN in every floating type.
func poison(memory []byte) {
	for i := range memory {
		memory[i] = 0xff
	}
}

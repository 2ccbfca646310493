package engine

import (
	"slices"
	"time"

	"github.com/pkg/errors"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

// Call is what passes between the scheduler and a block in Forecast and Work.
type Call struct {
	Inputs  []Input
	Outputs []Output
	// Space is the most items that Work may produce, and Multiple what their number must be a multiple of.
	Space, Multiple int64

	// Seen are the tags that have come on the inputs since the last Work, if the block reads tags.
	Seen []block.Incoming

	// The results of Work are the tags to add before its items show, and the relative rate from now on.
	Tags            []block.Tag
	RateOut, RateIn int64
	// TagsHeld is how many of the last items consumed have tags that a later Work may still copy.
	TagsHeld int64
}

// Input is one input in a call.
type Input struct {
	// Data holds the items that are available. Only Work reads it.
	Data []byte
	// Ended tells Forecast that no item is available, and that none will come.
	Ended bool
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
	// Count is a result of Work: the items that it produced.
	Count int64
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
		Open(b)
		n.joined = true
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
	pace, next := n.pace(), n.produced+c.Multiple
	if n.gated() {
		if next = n.produced; n.waiting() < c.Multiple {
			next++
		}
	}
	for port, in := range n.inputs {
		n.inputEnded = n.inputEnded || c.Inputs[port].Ended
		if end := in.consumed; b.recipe.Flushes && c.Inputs[port].Ended && pace.Needs(port, next) > end {
			b.warn(b.change(block.Occasion{InputEnd: &end}))
			pace = n.pace()
		}
	}
	if next > pace.End || n.deserted(c) {
		return Finished
	}
	// Whatever a tick needs may come an item at a time.
	for port, in := range n.inputs {
		c.Inputs[port].Count = min(max(pace.Needs(port, next)-in.consumed, 0), 1)
	}
	status, now := Ready, time.Now()
	for port, out := range n.outputs {
		out.window.observe(now, out.produced-c.Outputs[port].Backlog)
		wanted := pace.Items(port, next)
		if n.gated() {
			wanted = out.produced + c.Multiple
		}
		if out.limit(c.Multiple) < wanted {
			if status = max(status, Full); c.Outputs[port].Done {
				status = Finished
			}
		}
	}
	return status
}

// deserted reports whether the node is a source whose readers have all finished. Any other block goes on until its
// window is full, as stock does until its buffer is, since the branches beside it get samples meanwhile.
func (n *node) deserted(c *Call) bool {
	for port, out := range n.outputs {
		if !c.Outputs[port].Done || out.buffer.Readers > 1 {
			return false
		}
	}
	return len(n.inputs) == 0
}

// Work uploads what it consumes from the host, publishes its counts, and downloads what the host reads. It follows
// a Forecast. Between twins it moves no sample.
func (b *Block) Work(c *Call) Status {
	c.Tags = c.Tags[:0]
	n := b.enter(c)
	if n == nil || !n.upload(c) || !n.lend(c) {
		return Finished
	}
	n.publish(c)
	if !n.learn(c) || !n.download(c) {
		return Finished
	}
	return Ready
}

// upload sends what the call will consume from the host, and reports whether it arrived.
func (n *node) upload(c *Call) bool {
	if !slices.ContainsFunc(n.inputs, func(in *input) bool { return in.uploaded }) {
		return true
	}
	_, consumed := n.preview(c)
	for port, in := range n.inputs {
		if in.uploaded {
			n.island.fail(in.upload.Send(in.consumed*in.bytes, c.Inputs[port].Data[:(consumed[port]-in.consumed)*in.bytes]))
		}
	}
	return !n.island.ended.Load()
}

// download fetches the call's items that the host reads, and reports whether they arrived.
func (n *node) download(c *Call) bool {
	isl := n.island
	host := func(port int) []byte {
		return c.Outputs[port].Data[:c.Outputs[port].Count*n.outputs[port].port.Bytes()]
	}
	wanted := false
	for port, out := range n.outputs {
		if wanted = wanted || !out.ghost() && c.Outputs[port].Count > 0; out.ghost() && isl.debug.poison {
			poison(host(port))
		}
	}
	if !wanted || n.first.Host.Move != nil {
		return n.flush()
	}
	if isl.deliveries != nil && n.delivered() {
		rest := n.awaitDelivery(host(0))
		if len(rest) == 0 {
			return !isl.ended.Load()
		}
		host = func(int) []byte { return rest }
	}
	queued := isl.use(func() {
		for port, out := range n.outputs {
			if out.ghost() || c.Outputs[port].Count == 0 {
				continue
			}
			rest := out.stream().Unpack(host(port))
			if !out.stream().Computed(len(rest)) {
				isl.advance()
			}
			out.stream().Download(rest)
		}
		isl.machine.Mark(n.arrival)
	})
	if queued {
		isl.fail(n.arrival.Wait())
	}
	return !isl.ended.Load()
}

// The island advances, though no download asks for it, once a node has published so many bytes of a stored stream, as
// into a sink on the device, or has so many renewals, as in front of a block that drops its input.
const flushBytes, flushRenewals = 16 << 20, 256

// flush advances the island if the node has run far ahead. It first waits for the last such launch, so that the
// device's queue stays short.
func (n *node) flush() bool {
	isl := n.island
	if n.farAhead() {
		isl.fail(n.arrival.Wait())
		isl.afterAdvancing(func() { isl.machine.Mark(n.arrival) })
	}
	return !isl.ended.Load()
}

func (n *node) farAhead() bool {
	defer n.block.lock().Unlock()
	return n.stores && (n.produced-n.flushed)*n.tickBytes() >= flushBytes || len(n.renewals) >= flushRenewals
}

// tickBytes returns roughly the most that one tick moves on either side of the block.
func (n *node) tickBytes() (bytes int64) {
	for _, in := range n.inputs {
		bytes = max(bytes, in.bytes*kernel.CeilDiv(n.first.Pace.In, n.first.Pace.Out))
	}
	for _, out := range n.outputs {
		bytes = max(bytes, out.port.Bytes())
	}
	return bytes
}

// poison fills memory with what is NaN in every floating type.
func poison(memory []byte) {
	for i := range memory {
		memory[i] = 0xff
	}
}

package island

import (
	"slices"
	"time"

	"github.com/pkg/errors"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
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
		n.island.fail(errors.Errorf("a call to %s does not match its ports", n.connections.Alias))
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
	rate, next := n.rate(), n.kind.nextTick(c)
	for port, in := range n.inputs {
		n.inputEnded = n.inputEnded || c.Inputs[port].Ended
		if end := in.consumed; b.recipe.Flushes && c.Inputs[port].Ended && rate.Required(port, next) > end {
			b.Warn(b.change(family.BuildContext{InputEnd: &end}))
			rate = n.rate()
		}
	}
	if next > rate.End || n.readersDone(c) {
		return Finished
	}
	// One item is enough to go on with, since the node consumes its input as that comes.
	for port, in := range n.inputs {
		c.Inputs[port].Count = min(max(rate.Required(port, next)-in.consumed, 0), 1)
	}
	status, now := Ready, time.Now()
	for port, out := range n.outputs {
		out.window.observe(now, out.produced-c.Outputs[port].Backlog)
		if out.limit(c.Multiple) < n.kind.nextItems(c, port) {
			if status = max(status, Full); c.Outputs[port].Done {
				status = Finished
			}
		}
	}
	return status
}

// readersDone reports whether the node is a source whose readers have all finished. Any other block goes on until its
// window is full, as stock does until its buffer is, since its other readers get samples meanwhile.
func (n *node) readersDone(c *Call) bool {
	for port, out := range n.outputs {
		if !c.Outputs[port].Done || out.buffer.Readers > 1 {
			return false
		}
	}
	return len(n.inputs) == 0
}

// Work follows a Forecast.
func (b *Block) Work(c *Call) Status {
	c.Tags = c.Tags[:0]
	if n := b.enter(c); n == nil || !n.kind.work(c) {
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
		if wanted = wanted || !out.ghost() && c.Outputs[port].Count > 0; out.ghost() && isl.debug.Poison {
			poison(host(port))
		}
	}
	if !wanted {
		return n.flush()
	}
	if isl.gathered != nil && n.gathers() {
		rest := n.awaitGather(host(0))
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
			rest := out.stream().ReadPrefetched(host(port))
			if !out.stream().Computed(len(rest)) {
				isl.advance()
			}
			out.stream().Download(rest)
		}
		isl.executor.Mark(n.arrival)
	})
	if queued {
		isl.fail(n.arrival.Wait())
	}
	return !isl.ended.Load()
}

// Without a download, nothing would launch in front of a sink on the device or of a block that drops its input. So a
// node also has its island advance once it has published so many bytes of a stored stream, or holds so many changes.
const flushBytes, flushChanges = 16 << 20, 256

// flush advances the island if the node has run far ahead. It first waits for the last such launch, so that the
// device's queue stays short.
func (n *node) flush() bool {
	isl := n.island
	if n.farAhead() {
		isl.fail(n.arrival.Wait())
		isl.afterAdvancing(func() { isl.executor.Mark(n.arrival) })
	}
	return !isl.ended.Load()
}

func (n *node) farAhead() bool {
	defer n.block.lock().Unlock()
	return n.stores && (n.produced-n.flushed)*n.tickBytes() >= flushBytes || len(n.changes) >= flushChanges
}

// tickBytes returns roughly the most that one tick moves on either side of the block.
func (n *node) tickBytes() (bytes int64) {
	for _, in := range n.inputs {
		bytes = max(bytes, in.bytes*kernel.CeilDiv(n.first.Rate.In, n.first.Rate.Out))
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

package engine

import (
	"sort"
	"sync/atomic"

	"gocuda/engine/block"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/run"
)

// node is a block during one run.
type node struct {
	block   *Block
	hookup  Hookup
	island  *island
	inputs  []*input
	outputs []*output
	// ops and streams match the recipe's steps.
	ops     []*plan.Op
	streams []*run.Stream
	// sibling means that the node is in a stage that shares launches with other blocks' stages.
	sibling bool
	arrival device.Event // of the node's downloads
	unpin   []func()
	// joined means that the block's own thread has seen the island open.
	joined bool

	// The rest changes under the block's lock, so that a call between twins never waits for the island.

	// produced counts the output items that the scheduler has been given. decided counts those whose parameters
	// are fixed; it leads only while the node is pulled along by a sibling.
	produced int64
	decided  atomic.Int64
	// renewals are the changes that the machine has not been told of.
	renewals []renewal
	// awake means that the scheduler has called since Start, and so has delivered the messages that were waiting.
	awake bool
}

// renewal is a recipe that holds from an output item on.
type renewal struct {
	at     int64
	recipe *block.Recipe
	forget bool
}

type input struct {
	node   *node
	port   int
	buffer Buffer
	bytes  int64 // of an item
	// An input is either linked or uploaded.
	link     *output
	upload   *run.Upload
	consumed int64
	// needed is how many items the node's decided outputs take.
	needed atomic.Int64
}

type output struct {
	node   *node
	buffer Buffer
	port   block.Port
	links  []*input
	window window
}

// ghost reports whether every reader has linked, so that no sample need come down.
func (o *output) ghost() bool { return len(o.links) == o.buffer.Readers }

func (o *output) op() *plan.Op { return o.node.ops[o.port.Index] }

func (o *output) stream() *run.Stream { return o.node.streams[o.port.Index] }

func newNode(b *Block, hookup Hookup) *node {
	n := &node{block: b, hookup: hookup}
	for port, buffer := range hookup.Inputs {
		n.inputs = append(n.inputs, &input{node: n, port: port, buffer: buffer, bytes: b.recipe.Inputs.Ports[port].Bytes()})
	}
	for _, buffer := range hookup.Outputs {
		n.outputs = append(n.outputs, &output{node: n, buffer: buffer})
	}
	return n
}

func (n *node) form(step block.Step) *kernel.Form {
	site := kernel.Site{Device: n.island.info, Out: step.Out}
	for _, in := range step.In {
		site.In = append(site.In, in.Type)
	}
	form := step.Shape.Form(site)
	return &form
}

func (n *node) pace() block.Pace { return n.block.recipe.Pace }

// renew puts a recipe in force from the first item that is not decided.
func (n *node) renew(recipe *block.Recipe) {
	next := renewal{n.decided.Load(), recipe, recipe.Forget}
	if last := len(n.renewals) - 1; last >= 0 && n.renewals[last].at == next.at {
		next.forget, n.renewals = next.forget || n.renewals[last].forget, n.renewals[:last]
	}
	n.renewals = append(n.renewals, next)
}

// news returns what the node has decided, and the renewals since it was last asked.
func (n *node) news() (decided int64, renewals []renewal) {
	defer n.block.lock().Unlock()
	renewals, n.renewals = n.renewals, nil
	return n.decided.Load(), renewals
}

// tellMachine passes the news on. The caller holds the island's lock.
func (n *node) tellMachine() {
	decide := func(items int64) {
		for _, out := range n.outputs {
			out.stream().Decide(items * out.port.Width)
		}
	}
	decided, renewals := n.news()
	for _, r := range renewals {
		decide(r.at)
		for i, stream := range n.streams {
			stream.Renew(n.form(r.recipe.Steps[i]), r.forget)
		}
	}
	decide(decided)
}

// decide fixes the parameters of the output items before an index, and makes the changes that were scheduled there.
func (n *node) decide(items int64) {
	b := n.block
	for len(b.scheduled) > 0 && *b.scheduled[0].At < items {
		due := b.scheduled[0]
		b.scheduled = b.scheduled[1:]
		n.decided.Store(max(n.decided.Load(), *due.At))
		b.warn(b.change(block.Occasion{Changes: due.Values, ByMessage: true}))
	}
	n.decided.Store(max(n.decided.Load(), items))
	for _, in := range n.inputs {
		in.needed.Store(n.pace().Needs(in.port, n.decided.Load()))
	}
}

// furthest returns the most output items in all that the inputs allow, going up from a count in steps of a multiple,
// to a limit. supplied gives an input's items in all.
func (n *node) furthest(from, limit, multiple int64, supplied func(*input) int64) int64 {
	steps, pace := int(max(limit-from, 0)/multiple), n.pace()
	for _, in := range n.inputs {
		have := supplied(in)
		steps = sort.Search(steps, func(step int) bool { return pace.Needs(in.port, from+int64(step+1)*multiple) > have })
	}
	return from + int64(steps)*multiple
}

// onDevice returns how many items of an input the device has, or can compute.
func (in *input) onDevice() int64 {
	if in.link != nil {
		return in.link.node.decided.Load()
	}
	return in.upload.Arrived() / in.bytes
}

// pull decides all that the node's own work calls would be free to produce now.
func (n *node) pull() {
	defer n.block.lock().Unlock()
	if !n.awake {
		return
	}
	limit := int64(1) << 62
	for _, out := range n.outputs {
		limit = min(limit, out.slowestReader()+out.window.size)
	}
	n.decide(n.furthest(n.decided.Load(), limit, n.pace().Multiple(), (*input).onDevice))
}

// slowestReader returns how many items every reader is known to have taken.
func (o *output) slowestReader() int64 {
	taken := o.window.taken
	if o.ghost() {
		taken = o.node.decided.Load()
		for _, in := range o.links {
			taken = min(taken, in.needed.Load())
		}
	}
	return taken
}

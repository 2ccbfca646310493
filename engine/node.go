package engine

import (
	"sort"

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
	// pace is the recipe's. Neighbours read it after the block has stopped, and left their lock.
	pace block.Pace
	// ops and streams match the recipe's steps.
	ops     []*plan.Op
	streams []*run.Stream

	// produced counts the output items that the scheduler has been given. decided counts those whose parameters
	// are fixed; it leads only while the node is pulled along by a sibling.
	produced, decided int64
	// sibling means that the node is in a stage that shares launches with other blocks' stages.
	sibling bool
	// awake means that the scheduler has called since Start, and so has delivered the messages that were waiting.
	awake bool

	arrival device.Event // of the node's downloads
	unpin   []func()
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
	n := &node{block: b, hookup: hookup, pace: b.recipe.Pace}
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

// renew puts a recipe in force from the first item that is not decided.
func (n *node) renew(recipe *block.Recipe) {
	n.pace = recipe.Pace
	for i, stream := range n.streams {
		stream.Renew(n.form(recipe.Steps[i]), recipe.Forget)
	}
}

// decide fixes the parameters of the output items before an index, and makes the changes that were scheduled there.
func (n *node) decide(items int64) {
	b := n.block
	for len(b.scheduled) > 0 && *b.scheduled[0].At < items {
		due := b.scheduled[0]
		b.scheduled = b.scheduled[1:]
		n.decideAsIs(*due.At)
		b.warn(b.change(block.Occasion{Changes: due.Values, ByMessage: true}))
	}
	n.decideAsIs(items)
}

func (n *node) decideAsIs(items int64) {
	n.decided = max(n.decided, items)
	for _, out := range n.outputs {
		out.stream().Decide(n.decided * out.port.Width)
	}
}

// furthest returns the most output items in all that the inputs allow, going up from a count in steps of a multiple,
// to a limit. supplied gives an input's items in all.
func (n *node) furthest(from, limit, multiple int64, supplied func(*input) int64) int64 {
	steps, pace := int(max(limit-from, 0)/multiple), n.pace
	for _, in := range n.inputs {
		have := supplied(in)
		steps = sort.Search(steps, func(step int) bool { return pace.Needs(in.port, from+int64(step+1)*multiple) > have })
	}
	return from + int64(steps)*multiple
}

// onDevice returns how many items of an input the device has, or can compute.
func (in *input) onDevice() int64 {
	if in.link != nil {
		return in.link.node.decided
	}
	return in.upload.Arrived() / in.bytes
}

// pull decides all that the node's own work calls would be free to produce now.
func (n *node) pull() {
	limit := int64(1) << 62
	for _, out := range n.outputs {
		limit = min(limit, out.slowestReader()+out.window.size)
	}
	n.decide(n.furthest(n.decided, limit, n.pace.Multiple(), (*input).onDevice))
}

// slowestReader returns how many items every reader is known to have taken.
func (o *output) slowestReader() int64 {
	taken := o.window.taken
	if o.ghost() {
		taken = o.node.decided
		for _, in := range o.links {
			taken = min(taken, in.node.pace.Needs(in.port, in.node.decided))
		}
	}
	return taken
}

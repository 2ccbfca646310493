package engine

import (
	"sync/atomic"

	"gocuda/engine/block"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/run"
	"gocuda/engine/shape"
)

// node is a block during one run.
type node struct {
	block   *Block
	hookup  Hookup
	island  *island
	inputs  []*input
	outputs []*output
	// first is the recipe that the run began with. ops, streams and regathered match its steps.
	first   *block.Recipe
	ops     []*plan.Op
	streams []*run.Stream
	// regathered marks a step that only undoes an earlier block's, and so reads that block's input instead.
	regathered []bool
	// stores means that some step is the root of a stage.
	stores bool
	// sibling means that the node is in a stage that shares launches with other blocks' stages.
	sibling bool
	arrival device.Event // of the node's downloads
	unpin   []func()
	// totals is room for the offer of the call in hand, and given for the counts that the machine is being told of.
	totals, given []int64
	// histories are those of the run that this one continues, until the island has opened.
	histories []history
	// joined means that the block's own thread has seen the island open.
	joined bool

	// The rest changes under the block's lock, so that a call between twins never waits for the island.

	// produced counts the ticks that the scheduler has been given. decided counts those whose parameters are fixed;
	// it leads only while the node is pulled along by a sibling. flushed counts those that the machine has been told of.
	produced, decided, flushed int64
	survey                     survey
	// steering are the tags that will change parameters.
	steering []block.Incoming
	// renewals are the changes that the machine has not been told of.
	renewals []renewal
	// awake means that the scheduler has called since Start, and so has delivered the messages that were waiting.
	awake bool
	// inputEnded means that a stream has come to its end, so that no later run continues it.
	inputEnded bool
}

// renewal is a recipe that holds from a tick on, where its outputs have given so many items.
type renewal struct {
	at     int64
	given  []int64
	recipe *block.Recipe
	forget bool
}

type input struct {
	node   *node
	port   int
	buffer Buffer
	bytes  int64 // of an item
	// writer is the output of a twin that fills the buffer, if one does.
	writer *output
	// An input is linked, or uploaded, or else no step reads it.
	link     *output
	uploaded bool
	upload   *run.Upload
	consumed int64
	// needed is how many items the node has consumed, or will for the ticks that it has decided.
	needed atomic.Int64
	// moving are the tags that the block has yet to pass on.
	moving []block.Incoming
}

type output struct {
	node   *node
	buffer Buffer
	port   block.Port
	// twins are the inputs of twins that read the buffer, and links those of them that have linked.
	twins, links []*input
	window       window
	// produced and decided are the node's, in items of this output.
	produced int64
	decided  atomic.Int64
}

// ghost reports whether every reader has linked, so that no sample need come down.
func (o *output) ghost() bool { return len(o.links) == o.buffer.Readers }

func (o *output) op() *plan.Op { return o.node.ops[o.port.Index] }

func (o *output) stream() *run.Stream { return o.node.streams[o.port.Index] }

func newNode(b *Block, hookup Hookup) *node {
	n := &node{block: b, hookup: hookup, totals: make([]int64, len(hookup.Inputs)+len(hookup.Outputs))}
	n.survey.slots = b.recipe.Survey.Slots
	for port, buffer := range hookup.Inputs {
		n.inputs = append(n.inputs, &input{node: n, port: port, buffer: buffer, bytes: b.recipe.Inputs.Ports[port].Bytes()})
	}
	for _, buffer := range hookup.Outputs {
		n.outputs = append(n.outputs, &output{node: n, buffer: buffer})
	}
	return n
}

func (n *node) form(recipe *block.Recipe, index int) *kernel.Form {
	step := recipe.Steps[index]
	if n.regathered[index] {
		step.Shape = shape.Same{}
	}
	return n.island.form(step)
}

func (isl *island) form(step block.Step) *kernel.Form {
	site := kernel.Site{Device: isl.info, Out: step.Out}
	for _, in := range step.In {
		site.In = append(site.In, in.Type)
	}
	form := step.Shape.Form(site)
	return &form
}

func (n *node) pace() *block.Pace { return &n.block.recipe.Pace }

// now returns the node's counts, as the start of a renewal. It appends those of the outputs to room.
func (n *node) now(room []int64) renewal {
	r := renewal{at: n.decided, given: room}
	for _, out := range n.outputs {
		given := out.decided.Load()
		if n.gated() {
			given = n.decided * n.survey.slots // the rows from which its items are chosen
		}
		r.given = append(r.given, given)
	}
	return r
}

// renew puts a recipe in force from the first tick that is not decided.
func (n *node) renew(recipe *block.Recipe) {
	next := n.now(nil)
	next.recipe, next.forget = recipe, recipe.Forget
	if last := len(n.renewals) - 1; last >= 0 && n.renewals[last].at == next.at {
		next.forget, n.renewals = next.forget || n.renewals[last].forget, n.renewals[:last]
	}
	n.renewals = append(n.renewals, next)
}

// news returns the renewals since the node was last asked, and its present counts. It also has the machine
// hold the input that the node has not consumed, if a change of pace could want it.
func (n *node) news() (renewals []renewal, now renewal) {
	defer n.block.lock().Unlock()
	for i, step := range n.first.Steps {
		for port, in := range step.In {
			if in.Port && !n.first.Pace.Fixed && !n.regathered[i] {
				n.streams[i].Hold(port, n.inputs[in.Index].consumed*n.first.Inputs.Ports[in.Index].Width)
			}
		}
	}
	n.flushed = n.decided
	renewals, n.renewals, now = n.renewals, nil, n.now(n.given[:0])
	n.given = now.given
	return renewals, now
}

// tellMachine passes the news on. The caller holds the island's lock.
func (n *node) tellMachine() {
	if n.first.Host.Move != nil {
		return
	}
	renewals, now := n.news()
	for _, r := range renewals {
		n.decideStreams(r)
		for i, stream := range n.streams {
			stream.Renew(n.form(r.recipe, i), r.forget)
		}
	}
	n.decideStreams(now)
}

// decideStreams lets the machine compute all that comes before a renewal.
func (n *node) decideStreams(before renewal) {
	for port, out := range n.outputs {
		out.stream().Decide(before.given[port] * out.port.Width)
	}
	for _, kept := range n.first.Kept {
		n.streams[kept.Index].Decide(before.at * kept.Width)
	}
}

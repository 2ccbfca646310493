package engine

import (
	"gocuda/engine/block"
	"gocuda/engine/run"
)

// findSiblings marks the nodes whose stages share launches with another block's.
func (isl *island) findSiblings() {
	owners := map[string]*node{}
	for _, n := range isl.nodes {
		owners[n.hookup.Alias] = n
	}
	for _, group := range isl.machine.Siblings() {
		if group[0].Root().Owner == group[len(group)-1].Root().Owner {
			continue
		}
		for _, stage := range group {
			for _, op := range stage.Ops {
				owners[op.Owner].sibling = true
			}
		}
	}
}

// pull decides all that the node's own work calls would be free to produce now.
func (n *node) pull() {
	defer n.block.lock().Unlock()
	rules := n.block.recipe.Tags
	if !n.awake || !n.pace().Fixed || rules.Reads() || rules.Emit != nil || n.first.Survey.Watches != nil || len(n.outputs) == 0 {
		return
	}
	o := offer{ticks: block.Never, multiple: n.pace().Multiple}
	for _, in := range n.inputs {
		o.inputs = append(o.inputs, in.onDevice())
	}
	for _, out := range n.outputs {
		o.ticks = min(o.ticks, out.slowestReader()+out.window.size)
	}
	n.decide(n.furthest(n.decided, o))
}

// slowestReader returns how many items every reader is known to have taken.
func (o *output) slowestReader() int64 {
	taken := o.window.taken
	if o.ghost() {
		taken = o.decided.Load()
		for _, in := range o.links {
			taken = min(taken, in.needed.Load())
		}
	}
	return taken
}

// findDeliveries notes the outputs that are better brought down together, than by a thread each that queues for the
// island.
func (isl *island) findDeliveries() error {
	const many = 16
	for _, n := range isl.nodes {
		if n.delivered() {
			isl.deliveries = append(isl.deliveries, n.outputs[0].stream())
		}
	}
	if len(isl.deliveries) < many {
		isl.deliveries = nil
		return nil
	}
	return isl.machine.PrepareDeliveries()
}

func (n *node) delivered() bool { return n.sibling && len(n.outputs) == 1 && !n.outputs[0].ghost() }

// awaitDelivery fills host from the deliveries to all siblings, as far as they serve, and returns the rest.
func (n *node) awaitDelivery(host []byte) []byte {
	isl, stream := n.island, n.outputs[0].stream()
	// A delivery that another thread is making may be from before this call's counts.
	for mine := false; ; {
		if host = stream.Unpack(host); mine || len(host) == 0 || len(host) > run.LargestParcel {
			return host
		}
		mine = isl.delivery.Take(func() { isl.afterAdvancing(func() { isl.machine.Deliver(isl.deliveries) }) })
	}
}

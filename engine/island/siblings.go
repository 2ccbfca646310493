package island

import (
	"gocuda/engine/family"
	"gocuda/engine/run"
)

// findSiblings marks the nodes whose stages share launches with another block's.
func (isl *island) findSiblings() {
	owners := map[string]*node{}
	for _, n := range isl.nodes {
		owners[n.connections.Alias] = n
	}
	for _, group := range isl.executor.Siblings() {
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

// pull commits all that the node's own work calls would be free to produce now.
func (n *node) pull() {
	defer n.block.lock().Unlock()
	rules := n.block.recipe.Tags
	if !n.awake || !n.rate().Fixed || rules.Reads() || rules.Emit != nil || n.first.DataDependent.Events != nil || len(n.outputs) == 0 {
		return
	}
	l := family.Limits{Ticks: family.Never, Multiple: n.rate().Multiple}
	for _, in := range n.inputs {
		l.Inputs = append(l.Inputs, in.available())
	}
	for _, out := range n.outputs {
		l.Ticks = min(l.Ticks, out.slowestReader()+out.window.size)
	}
	n.commitTicks(n.rate().MaxTicks(n.committed, l))
}

// slowestReader returns how many items every reader is known to have taken.
func (o *output) slowestReader() int64 {
	taken := o.window.taken
	if o.ghost() {
		taken = o.committed.Load()
		for _, in := range o.links {
			taken = min(taken, in.needed.Load())
		}
	}
	return taken
}

// findGathered notes the outputs of siblings, if there are so many that one copy for all beats each thread's queuing
// for the island.
func (isl *island) findGathered() error {
	const many = 16
	for _, n := range isl.nodes {
		if n.gathers() {
			isl.gathered = append(isl.gathered, n.outputs[0].stream())
		}
	}
	if len(isl.gathered) < many {
		isl.gathered = nil
		return nil
	}
	return isl.executor.PrepareGather()
}

func (n *node) gathers() bool { return n.sibling && len(n.outputs) == 1 && !n.outputs[0].ghost() }

// awaitGather fills as much of host as the gathered downloads have for it, and returns the rest.
func (n *node) awaitGather(host []byte) []byte {
	isl, stream := n.island, n.outputs[0].stream()
	// Another thread's gather may have begun before this call's counts were published.
	for mine := false; ; {
		if host = stream.ReadPrefetched(host); mine || len(host) == 0 || len(host) > run.MaxGathered {
			return host
		}
		mine = isl.gathering.Do(func() { isl.afterAdvancing(func() { isl.executor.GatherDownloads(isl.gathered) }) })
	}
}

package engine

import (
	"time"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// graph is an island's blocks, as the planner sees them.
type graph struct {
	// ops lie with inputs before their readers.
	ops []*plan.Op
	// uploads has the op of each host buffer that the island reads.
	uploads map[*byte]*plan.Op
}

func (isl *island) draw() (*graph, error) {
	g := &graph{uploads: map[*byte]*plan.Op{}}
	for _, n := range isl.nodes {
		recipe, err := n.settle()
		if err != nil {
			return nil, err
		}
		g.add(n, recipe)
	}
	isl.sizeWindows()
	return g, nil
}

// settle returns the recipe with which a node starts.
func (n *node) settle() (*block.Recipe, error) {
	b := n.block
	element := block.Untyped
	if b.twin.In == block.Untyped {
		element = n.element()
	}
	defer b.lock().Unlock()
	wiring := b.recipe.Wiring
	wiring.Element = element
	err := b.change(block.Occasion{Wiring: wiring})
	n.renewals = nil
	return b.recipe, b.named(err)
}

// element returns the type that a node's neighbours would have it move: what is written to it, or else what is read.
func (n *node) element() kernel.Type {
	for _, in := range n.inputs {
		if in.link != nil && in.bytes == n.inputs[0].bytes {
			return in.link.port.Type
		}
	}
	return n.readAs()
}

func (n *node) readAs() kernel.Type {
	for _, out := range n.outputs {
		for _, in := range out.links {
			if reader := in.node.block; reader.twin.In != block.Untyped {
				return reader.Recipe().Inputs.Ports[in.port].Type
			}
			if t := in.node.readAs(); t != block.Untyped {
				return t
			}
		}
	}
	return block.Untyped
}

func (g *graph) add(n *node, recipe *block.Recipe) {
	n.first, n.regathered = recipe, make([]bool, len(recipe.Steps))
	for i, step := range recipe.Steps {
		op := &plan.Op{Owner: n.hookup.Alias, Out: step.Out, Form: n.form(recipe, i)}
		for _, in := range step.In {
			op.In = append(op.In, plan.Edge{From: g.source(n, in), Type: in.Type})
		}
		if whole, ok := op.Regathers(); ok {
			n.regathered[i] = true
			op.In, op.Form = []plan.Edge{whole}, n.form(recipe, i)
		}
		n.ops, g.ops = append(n.ops, op), append(g.ops, op)
	}
	for _, watch := range recipe.Survey.Watches {
		n.ops[watch.Step].Exported = true
	}
	for port, out := range n.outputs {
		out.port = recipe.Outputs.Ports[port]
		out.op().Exported = !out.ghost()
	}
}

func (g *graph) source(n *node, stream block.Stream) *plan.Op {
	if !stream.Port {
		return n.ops[stream.Index]
	}
	in := n.inputs[stream.Index]
	if in.link != nil {
		return in.link.op()
	}
	in.uploaded = true
	key := in.buffer.key()
	if g.uploads[key] == nil {
		g.uploads[key] = &plan.Op{Out: kernel.U8}
		g.ops = append(g.ops, g.uploads[key])
	}
	return g.uploads[key]
}

// sizeWindows gives each output the slack that stock would have there, and its share of the horizon.
func (isl *island) sizeWindows() {
	depths, deepest := map[*node]int64{}, int64(0)
	// A node is alone if nothing forks on the way from the sources through it. Its output is then on no branch that
	// could wait for another, so it needs less slack, and its controls are quicker.
	alone := map[*node]bool{}
	for _, n := range isl.nodes {
		depths[n], alone[n] = 1, len(n.outputs) == 1 && n.outputs[0].buffer.Readers == 1
		for _, in := range n.inputs {
			if alone[n] = alone[n] && in.link != nil && alone[in.link.node]; in.link != nil {
				depths[n] = max(depths[n], depths[in.link.node]+1)
			}
		}
		deepest = max(deepest, depths[n])
	}
	now := time.Now()
	for _, n := range isl.nodes {
		for _, out := range n.outputs {
			floor := stockBufferBytes / out.port.Bytes()
			if alone[n] && out.ghost() {
				floor /= 8
			}
			floor = max(floor, out.buffer.Floor, 2*n.first.Pace.Multiple, n.first.Packet)
			for _, in := range out.twins {
				reader := in.node.block.Recipe()
				floor = max(floor, 2*(reader.Pace.Granule()+reader.History))
			}
			out.window = window{floor: floor, size: floor, share: deepest, since: now}
			if n.ops != nil {
				out.op().Slack = floor * out.port.Width
			}
		}
	}
}

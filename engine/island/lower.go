package island

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/rewrite"
)

// graph is an island's blocks, as the planner sees them.
type graph struct {
	// ops lie with inputs before their readers.
	ops []*plan.Op
	// uploads has the op of each host buffer that the island reads.
	uploads  map[*byte]*plan.Op
	rewrites []rewrite.Found
}

// lower turns the steps of all nodes into ops, rewrites those, and sizes the windows.
func (isl *island) lower() (*graph, error) {
	g := &graph{uploads: map[*byte]*plan.Op{}}
	for _, n := range isl.nodes {
		recipe, err := n.initialRecipe()
		if err != nil {
			return nil, err
		}
		g.add(n, recipe)
	}
	if !isl.debug.NoRewrite {
		g.rewrites = rewrite.Apply(g.ops, isl.info, isl.debug.Rewrite)
	}
	isl.sizeWindows()
	return g, nil
}

// initialRecipe returns the recipe with which a node starts.
func (n *node) initialRecipe() (*family.Recipe, error) {
	b := n.block
	element := family.Untyped
	if b.Twin.In == family.Untyped {
		element = n.element()
	}
	defer b.lock().Unlock()
	wiring := b.recipe.Wiring
	wiring.Element, wiring.Horizon, wiring.Continues = element, n.connections.Horizon, n.histories != nil
	wiring.Gap = n.connections.Gap
	err := b.change(family.BuildContext{Wiring: wiring})
	n.changes = nil
	return b.recipe, b.Named(err)
}

// element returns the type that a node's neighbours would have it move: what is written to it, or else what is read.
func (n *node) element() kernel.Type {
	for _, in := range n.inputs {
		if in.link != nil && in.bytes == n.inputs[0].bytes {
			return in.link.port.Type
		}
	}
	found := family.Untyped
	reachable(n, func(writer *node) (untyped []*node) {
		for _, out := range writer.outputs {
			for _, in := range out.links {
				if reader := in.node.block; reader.Twin.In == family.Untyped {
					untyped = append(untyped, in.node)
				} else if found == family.Untyped {
					found = reader.Recipe().Inputs.Ports[in.port].Type
				}
			}
		}
		return untyped
	})
	return found
}

func (g *graph) add(n *node, recipe *family.Recipe) {
	n.first, n.readBack = recipe, recipe.ReadBack()
	for _, step := range recipe.Steps {
		op := &plan.Op{Owner: n.connections.Alias, Out: step.Out, Form: step.Form(n.island.info)}
		for _, in := range step.In {
			op.In = append(op.In, plan.Edge{From: g.source(n, in), Type: in.Type})
		}
		n.ops, g.ops = append(n.ops, op), append(g.ops, op)
	}
	for _, step := range n.readBack {
		n.ops[step].Exported = true
	}
	for port, out := range n.outputs {
		out.port = recipe.Outputs.Ports[port]
		if n.onDevice() {
			out.op().Exported = !out.ghost()
		}
	}
}

func (g *graph) source(n *node, stream family.Stream) *plan.Op {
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

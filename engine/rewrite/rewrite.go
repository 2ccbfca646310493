// Package rewrite finds quicker ways to compute an island's ops, by their typed shapes. It runs before stages are cut.
//
// A rule either gives an op another shape and other inputs, or makes ops members of a kernel.Joint. A member keeps its own
// stream, parameters and kernel. So it may be retuned, stalled or ended alone, and whatever the joint cannot take is
// computed as if there were no rule.
package rewrite

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// rules run in this order.
var rules = []func(*graph){regather, averageSpectra, bankTuners, correlatePairs, formBeams}

// Found is a rewrite, as a report shows it.
type Found struct {
	What string
	// Ops are those that it concerns.
	Ops []*plan.Op
}

// graph is what the rules work on.
type graph struct {
	// ops lie with inputs before their readers.
	ops     []*plan.Op
	readers map[*plan.Op][]*plan.Op
	device  device.Info
	// forced takes a rewrite even where it does not pay.
	forced bool
	found  []Found
}

// Apply rewrites some ops in place, and returns what it did.
func Apply(ops []*plan.Op, d device.Info, forced bool) []Found {
	g := &graph{ops: ops, readers: plan.ReadersOf(ops), device: d, forced: forced}
	for _, rule := range rules {
		rule(g)
	}
	return g.found
}

// shapeOf returns an op's shape, if it is of a type.
func shapeOf[S any](op *plan.Op) (shape S, ok bool) {
	if op.Form != nil && !op.Bypassed {
		shape, ok = op.Form.Shape.(S)
	}
	return shape, ok
}

// private reports whether an edge is the only use of a stream, and takes it for the type that it is.
func (g *graph) private(edge plan.Edge) bool {
	return !edge.From.Exported && len(g.readers[edge.From]) == 1 && edge.Type == edge.From.Out
}

// replace gives an op another shape and other inputs, for the whole run. Some ops that only it needed are bypassed.
func (g *graph) replace(op *plan.Op, shape kernel.Shape, in []plan.Edge, unneeded ...*plan.Op) {
	site := kernel.Site{Device: g.device, Out: op.Out}
	g.disconnect(op)
	for _, edge := range in {
		site.In, g.readers[edge.From] = append(site.In, edge.Type), append(g.readers[edge.From], op)
	}
	op.In, op.Form, op.Replaced = in, site.Form(shape), true
	for _, bypassed := range unneeded {
		g.disconnect(bypassed)
		bypassed.Bypassed = true
	}
}

func (g *graph) disconnect(op *plan.Op) {
	for _, edge := range op.In {
		g.readers[edge.From] = slices.DeleteFunc(g.readers[edge.From], func(reader *plan.Op) bool { return reader == op })
	}
}

// join makes a joint of some members. Each then reads stored streams, and stores its own.
func (g *graph) join(what string, joint kernel.Joint, members []*plan.Member) {
	found := Found{What: what}
	for number, m := range members {
		root := m.Ops[len(m.Ops)-1]
		m.Joint, m.Number, root.Member, root.Stored = joint, number, m, true
		for _, read := range m.Reads {
			read.Stored = true
		}
		found.Ops = append(found.Ops, m.Ops...)
	}
	g.found = append(g.found, found)
}

// groups collects members by a key, and keeps the order in which they came.
type groups[K comparable] struct {
	keys    []K
	members map[K][]*plan.Member
}

func (g *groups[K]) add(key K, m *plan.Member) {
	if g.members == nil {
		g.members = map[K][]*plan.Member{}
	}
	if g.members[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.members[key] = append(g.members[key], m)
}

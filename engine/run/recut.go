package run

import (
	"math"
	"slices"

	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// maxSkippedBytes bounds the input that a stage keeps only because it lies between what an op may still be asked for
// and what that op will take next.
const maxSkippedBytes = 16 << 20

// recut stores the stream of each fused op that has skipped too much input. A ring has no holes, so a filter's history
// behind a copy that is switched off would otherwise keep all that the copy drops. It is called once every stage has
// run up to its end, and reports whether there are new stages.
func (m *Machine) recut() bool {
	old, due := m.stages, false
	for _, s := range old {
		for _, op := range s.skippers() {
			op.Stored, due = true, true
		}
	}
	if !due || m.Err() != nil {
		return false
	}
	// No stage is joined to another, so each new root is an inline op that has no state.
	from := map[*Stream]int64{}
	for _, s := range old {
		for i, span := range s.future()[len(s.Reads):] {
			from[s.ops()[i]] = span.Lo
		}
		s.Root().Stored = true
	}
	for _, stream := range m.streams {
		stream.readers = nil
	}
	m.build(plan.Cut(m.ops, true))
	for _, s := range m.stages {
		if s.done = from[s.root]; !slices.ContainsFunc(old, func(o *stage) bool { return o.root == s.root }) {
			s.root.ring.open(s.done * s.Root().Out.Size)
		}
	}
	return true
}

// skippers returns the ops inside the stage that keep far more of an input than they have output waiting.
func (s *stage) skippers() (ops []*plan.Op) {
	for i, op := range s.ops() {
		if op == s.root || op == s.anchor || !slices.ContainsFunc(op.holds, func(hold int64) bool { return hold != math.MaxInt64 }) {
			continue
		}
		wanted := s.future()[len(s.Reads)+i]
		wanted.Hi = max(wanted.Lo, op.decided)
		for port, edge := range op.op.In {
			reach := op.reach(port, wanted, false)
			kept := (op.holds[port] - reach.Lo) * edge.Type.Size
			if !reach.Empty() && op.holds[port] != math.MaxInt64 && kept > max(maxSkippedBytes, 4*wanted.Len()*op.op.Out.Size) {
				ops = append(ops, op.op)
			}
		}
	}
	return ops
}

// open starts an empty ring at a byte of its stream.
func (r *ring) open(index int64) {
	origin := index / ringAlignment * ringAlignment
	r.held = kernel.Span{Lo: origin, Hi: origin}
	r.slide(origin, index+1)
	r.held.Hi = index
}

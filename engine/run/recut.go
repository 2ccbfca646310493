package run

import (
	"math"
	"slices"

	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// These bound the input that a stage keeps only because it lies between what an op may still be asked for and what that
// op will take next. At the first, new stages are compiled in the background. A stream that comes to the second
// meanwhile is far faster than a radio, and waits for them.
const maxSkippedBytes, maxSkippedWhileCompiling = 8 << 20, 40 << 20

// recut stores the stream of each fused op that has skipped too much input. A ring has no holes, so a filter's history
// behind a copy that is switched off would otherwise keep all that the copy drops. It is called once every stage has
// run up to its end, and reports whether there are new stages.
func (m *Executor) recut() bool {
	if m.recutting == nil {
		skippers := m.skippers(maxSkippedBytes)
		if skippers == nil || m.Err() != nil {
			return false
		}
		for _, op := range skippers {
			op.Stored = true
		}
		for _, s := range m.stages {
			s.Root().Stored = true
		}
		m.recutting = m.startCompiling(plan.Cut(m.ops, true))
	}
	if !m.recutting.ready() && m.skippers(maxSkippedWhileCompiling) == nil {
		return false
	}
	old := m.stages
	// No stage is joined to another, so each new root is an inline op that has no state.
	from := map[*Stream]int64{}
	for _, s := range old {
		for i, span := range s.future()[len(s.Reads):] {
			from[s.ops()[i]] = span.Lo
		}
	}
	for _, stream := range m.streams {
		stream.readers = nil
	}
	m.build(m.recutting)
	m.recutting = nil
	for _, s := range m.stages {
		if s.done = from[s.root]; !slices.ContainsFunc(old, func(o *stage) bool { return o.root == s.root }) {
			s.root.ring.open(s.done * s.Root().Out.Size)
		}
	}
	return true
}

// skippers returns the fused ops that keep more than so many bytes of an input, and far more than they have output waiting.
func (m *Executor) skippers(bytes int64) (ops []*plan.Op) {
	for _, s := range m.stages {
		ops = append(ops, s.skippers(bytes)...)
	}
	return ops
}

func (s *stage) skippers(bytes int64) (ops []*plan.Op) {
	for i, op := range s.ops() {
		if op == s.root || op == s.anchor || !slices.ContainsFunc(op.holds, func(hold int64) bool { return hold != math.MaxInt64 }) {
			continue
		}
		wanted := s.future()[len(s.Reads)+i]
		wanted.Hi = max(wanted.Lo, op.committed)
		for port, edge := range op.op.In {
			reach := op.reach(port, wanted, false)
			kept := (op.holds[port] - reach.Lo) * edge.Type.Size
			if !reach.Empty() && op.holds[port] != math.MaxInt64 && kept > max(bytes, 4*wanted.Len()*op.op.Out.Size) {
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

package run

import (
	"math"
	"slices"

	"gocuda/engine/plan"
)

// These bound the skipped input that a ring keeps for a fused op: what lies between the inputs of its old outputs, which
// may be computed again, and its next input. At the first bound, new stages compile in the background. At the second,
// which only a stream far faster than a radio reaches, the executor waits for them.
const maxSkippedBytes, maxSkippedWhileCompiling = 8 << 20, 40 << 20

// recut cuts the stages anew, to store the stream of each fused op that has skipped too much input. A ring has no holes,
// so a filter's history behind a disabled copy block would otherwise keep all that the copy drops. It reports whether
// there are new stages.
func (ex *Executor) recut() bool {
	if ex.recutting == nil {
		skippers := ex.skippers(maxSkippedBytes)
		if skippers == nil || ex.Err() != nil {
			return false
		}
		for _, op := range skippers {
			op.Stored = true
		}
		for _, s := range ex.stages {
			s.Root().Stored = true
		}
		ex.recutting = ex.startCompiling(plan.Cut(ex.ops, true))
	}
	if !ex.recutting.ready() && ex.skippers(maxSkippedWhileCompiling) == nil {
		return false
	}
	// The new stages take over where all the old ones have nothing left to do.
	for ex.awaitTasks(); ex.launchDue(); {
		ex.awaitTasks()
	}
	if ex.Err() != nil || slices.ContainsFunc(ex.stages, func(s *stage) bool { return !s.settled() }) {
		return false
	}
	old := ex.stages
	// No stage is joined to another, so each new root is an inline op that has no state.
	from := map[*Stream]int64{}
	for _, s := range old {
		for i, span := range s.future()[len(s.Reads):] {
			from[s.ops()[i]] = span.Lo
		}
	}
	for _, stream := range ex.streams {
		stream.readers = nil
	}
	ex.build(ex.recutting)
	ex.recutting = nil
	for _, s := range ex.stages {
		s.done = from[s.root]
		if was := slices.IndexFunc(old, func(o *stage) bool { return o.root == s.root }); was >= 0 {
			s.external = old[was].external
		} else {
			s.root.ring.open(s.done * s.Root().Out.Size)
		}
	}
	return true
}

// skippers returns the fused ops that keep more than so many bytes of an input, and far more than they have output waiting.
func (ex *Executor) skippers(bytes int64) (ops []*plan.Op) {
	for _, s := range ex.stages {
		if !s.touched || s.done < s.root.committed {
			continue
		}
		for i, op := range s.ops() {
			if op == s.root || op == s.anchor || !slices.ContainsFunc(op.holds, func(hold int64) bool { return hold != math.MaxInt64 }) {
				continue
			}
			wanted := s.future()[len(s.Reads)+i]
			wanted.Hi = max(wanted.Lo, op.committed)
			for port, edge := range op.op.In {
				footprint := op.footprint(port, wanted, false)
				kept := (op.holds[port] - footprint.Lo) * edge.Type.Size
				if !footprint.Empty() && op.holds[port] != math.MaxInt64 && kept > max(bytes, 4*wanted.Len()*op.op.Out.Size) {
					ops = append(ops, op.op)
				}
			}
		}
	}
	return ops
}

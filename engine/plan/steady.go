package plan

import (
	"fmt"
	"strings"

	"gocuda/engine/kernel"
)

// shortestRun is the shortest period that is worth a loop of its own.
const shortestRun = 16

// runs says how a kernel cuts its elements into runs.
type runs struct {
	// steady are the ops that take their Steady expression.
	steady map[*Op]bool
	// period is the length at whose multiples a run ends, or 0.
	period int64
	// unsteady is the condition under which the run from s->run on needs the checks.
	unsteady string
}

// findRuns chooses among the ops that are in step with the kernel: read at the very index that it reads or writes.
func (s *Stage) findRuns() runs {
	found, outOfStep := runs{steady: map[*Op]bool{}, unsteady: "s->job.checked"}, map[*Op]bool{}
	for i := len(s.Ops) - 1; i >= 0; i-- {
		op := s.Ops[i]
		if op == s.Anchor {
			continue
		}
		for _, edge := range op.In {
			outOfStep[edge.From] = outOfStep[edge.From] || outOfStep[op] || !op.Form.Inline.Pointwise
		}
		steady := op.Form.Inline.Steady
		period := kernel.GCD(found.period, steady.Period)
		if outOfStep[op] || steady.Expr == "" || 0 < period && period < shortestRun {
			continue
		}
		found.steady[op], found.period = true, period
		if steady.From != "" {
			found.unsteady += " || s->run < " + strings.ReplaceAll(steady.From, "p.", fmt.Sprintf("s->job.op%d.", i))
		}
	}
	return found
}

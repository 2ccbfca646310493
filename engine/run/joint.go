package run

import (
	"slices"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// team is a joint on one executor.
type team struct {
	kernel.Team
	sources []kernel.Standalone
	kernels []*compile.Kernel
	// unfit means that the device cannot run the kernels, so that each member runs its own.
	unfit bool
	// busy means that a task has the team's last work.
	busy bool
	cost cost
}

// openTeams compiles the kernels of all joints.
func (ex *Executor) openTeams() {
	for _, op := range ex.ops {
		if op.Member == nil || ex.teams[op.Member.Joint] != nil {
			continue
		}
		sources := op.Member.Joint.Kernels()
		t := &team{Team: op.Member.Joint.Open(ex.heap), sources: sources, kernels: make([]*compile.Kernel, len(sources))}
		ex.teams[op.Member.Joint] = t
		for _, err := range sideBySide(len(sources), func(i int) (err error) {
			t.kernels[i], err = ex.loadStandalone(sources[i])
			return err
		}) {
			if errors.As(err, new(device.Unfit)) {
				t.unfit = true
			} else {
				ex.fail(err)
			}
		}
	}
}

// sideBySide does some work for each index below count, on a thread each, and returns how each ended.
func sideBySide(count int, work func(index int) error) []error {
	var all sync.WaitGroup
	failures := make([]error, count)
	for i := range count {
		all.Add(1)
		go func() {
			defer all.Done()
			defer func() {
				if cause := recover(); cause != nil {
					failures[i] = report.Panicked(cause)
				}
			}()
			failures[i] = work(i)
		}()
	}
	all.Wait()
	return failures
}

func (ex *Executor) loadStandalone(k kernel.Standalone) (*compile.Kernel, error) {
	source := plan.Standalone(k)
	if ex.options.Show != nil {
		ex.options.Show(source)
	}
	return compile.Load(ex.device, source)
}

// teamOf returns the team that a stage belongs to, or nil.
func (ex *Executor) teamOf(planned *plan.Stage) *team {
	if member := planned.Member(); member != nil && !ex.teams[member.Joint].unfit {
		return ex.teams[member.Joint]
	}
	return nil
}

// share describes a member's job to its team.
func (s *stage) share(j job) kernel.Share {
	member := s.Root().Member
	share := kernel.Share{Member: member.Number, Span: j.Span, In: make([]device.Addr, len(s.sharedReads)), Out: j.Out}
	for _, op := range member.Ops {
		at := len(s.Reads) + slices.Index(s.Ops, op)
		within := s.streams[at].epochs
		if len(within) > 1 {
			spans, _ := s.spans(&j.Job, false)
			within = within.within(spans[at])
		}
		share.Shapes, share.Since = append(share.Shapes, within.latest().form.Shape), append(share.Since, within.latest().from)
	}
	for i, position := range s.sharedReads {
		share.In[i] = j.Rings[position]
	}
	return share
}

// launchTeam starts the jobs of some members, together if that pays.
func (ex *Executor) launchTeam(t *team, jobs []job) {
	shares := make([]kernel.Share, len(jobs))
	for i, j := range jobs {
		shares[i] = j.stage.share(j)
	}
	work := t.Plan(shares, ex.options.Rewrite)
	if work.Run == nil {
		for _, siblings := range bySiblings(jobs) {
			ex.launchSiblings(siblings)
		}
		return
	}
	t.busy = true
	queued := !ex.info.Synchronous && !work.ReadsBack
	ex.launch(jobs, queued, &t.cost, func() { t.busy = false }, func(w *worker) {
		var rest []job
		for i, spans := range work.Run(&launcher{w, t}) {
			for _, span := range spans {
				rest = append(rest, jobs[i])
				rest[len(rest)-1].Span = span
			}
		}
		report.Counters.JointOutputs.Add(outputsOf(jobs) - outputsOf(rest))
		for _, siblings := range bySiblings(rest) {
			w.run(siblings)
		}
		// The executor's own queue keeps the order by itself.
		if w != ex.own || ex.options.Sync {
			w.wait()
		}
	})
}

// launcher is the kernel.Launcher of a worker that has a team's work.
type launcher struct {
	*worker
	team *team
}

func (l *launcher) Launch(k, groups, jobs int, args []int64) {
	l.args = plan.AppendWords(l.args[:0], args...)
	l.queue.Launch(l.team.kernels[k].Code, device.Grid{Groups: groups, Lanes: l.team.sources[k].Lanes, Jobs: jobs}, 1, l.args)
	l.count(1)
}

func (l *launcher) Upload(to device.Addr, data []byte) { l.queue.Upload(to, data) }

func (l *launcher) SideBySide(count int, work func(index int)) {
	for _, err := range sideBySide(count, func(i int) error {
		work(i)
		return nil
	}) {
		l.fail(err)
	}
}

func (l *launcher) ReadBack(from device.Addr, bytes int64) []byte {
	staged := l.stage(bytes)
	if l.readBack(piece{from, 0, bytes}); l.Err() != nil {
		return nil
	}
	return staged[:bytes]
}

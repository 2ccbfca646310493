package run

import (
	"slices"

	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/plan"
)

// job is a stage's job, with all that a task needs to run it while the executor goes on.
type job struct {
	plan.Job
	stage *stage
	// epochs has those of each of the stage's ops. It is set only for a job that may run on the CPU instead of the device.
	epochs []epochs
	// rows is how many a sparse stage has kept, and marks are those of its stream's that lie in the job.
	rows  int64
	marks []*Mark
}

// launchSiblings starts some jobs that have one kernel.
func (ex *Executor) launchSiblings(jobs []job) {
	first := jobs[0].stage
	ex.launch(jobs, first.isQueued(), &first.cost, func() {}, func(w *worker) { w.dispatch(jobs) })
}

// launch has a worker compute some jobs, and then calls done. Unless the work is only queued, it is a task.
func (ex *Executor) launch(jobs []job, queued bool, expected *cost, done func(), work func(*worker)) {
	if ex.Err() != nil {
		return
	}
	var seconds float64
	finish := func(err error) {
		jobs[0].stage.fail(err)
		for _, j := range jobs {
			j.stage.finish(j, seconds/float64(len(jobs)))
		}
		done()
	}
	run := func(w *worker) { seconds = w.timed(func() { work(w) }) }
	if queued {
		run(ex.own)
		if ex.options.Sync {
			ex.own.wait()
		}
		ex.noteQueued()
		finish(ex.own.Err())
		return
	}
	ex.start(&task{run: run, finish: finish, hold: func() func() { return ex.hold(jobs) }, cost: expected, size: outputsOf(jobs)})
}

func outputsOf(jobs []job) (count int64) {
	for _, j := range jobs {
		count += j.Span.Len()
	}
	return count
}

// bySiblings groups jobs by their kernel. One that has none on the device goes alone.
func bySiblings(jobs []job) (groups [][]job) {
	index := map[*compile.Kernel]int{}
	for _, j := range jobs {
		if i, known := index[j.stage.kernel]; known && j.stage.kernel != nil {
			groups[i] = append(groups[i], j)
			continue
		}
		index[j.stage.kernel], groups = len(groups), append(groups, []job{j})
	}
	return groups
}

// isQueued reports whether the host's part in the stage's jobs ends with their launch.
func (s *stage) isQueued() bool {
	return !s.executor.info.Synchronous && s.unfit == "" && s.loop() == nil && s.sparseRow() == 0
}

// hold keeps the rings and the tables that some jobs read, until release is called.
func (ex *Executor) hold(jobs []job) (release func()) {
	var refs RingRefs
	var tables []*table
	for _, j := range jobs {
		for _, read := range j.stage.reads() {
			if read.ring.capacity > 0 {
				refs = append(refs, read.ring.share())
			}
		}
		for _, op := range j.stage.ops() {
			for _, e := range op.epochs {
				tables = append(tables, e.tables...)
			}
		}
	}
	refs.Retain()
	for _, t := range tables {
		t.users++
	}
	return func() {
		refs.Release()
		for _, t := range tables {
			ex.heap.release(t)
		}
	}
}

// dispatch runs the jobs of siblings. Unless they are isQueued, they are done when it returns.
func (w *worker) dispatch(jobs []job) {
	switch first := jobs[0].stage; {
	case first.loop() != nil:
		w.runLoops(jobs)
	case first.sparseRow() > 0:
		w.runSparse(jobs)
	default:
		w.run(jobs)
	}
}

func (w *worker) run(jobs []job) {
	first := jobs[0].stage
	if first.unfit != "" {
		w.runUnfit(jobs[0])
		return
	}
	if first.form.Call != nil {
		w.count(first.form.Call(w.queue, first.batch(jobs[0].Job)))
		return
	}
	grid, passes, plain := device.Grid{Lanes: first.form.Tiling.Lanes}, 0, make([]plan.Job, len(jobs))
	for i, j := range jobs {
		groups, own := j.stage.form.Tiling.Grid(j.Span.Len())
		grid.Groups, passes, plain[i] = max(grid.Groups, groups), max(passes, own), j.Job
	}
	w.launch(first.kernel, grid, passes, plain)
}

// begin returns the stage's next job, and counts it as launched.
func (s *stage) begin() job {
	j := job{Job: s.nextJob(), stage: s}
	j.marks = s.root.takeMarks(j.Span.Hi)
	if s.loop() != nil {
		s.root.loopState()
	}
	if s.loop() != nil || s.unfit != "" {
		j.epochs = s.freeze()
	}
	s.done, s.busy = j.Span.Hi, true
	if s.touch(); s.anchor != nil {
		state := &s.anchor.state
		state.now, state.next = state.next, state.now
	}
	return j
}

// freeze returns a copy of each op's epochs.
func (s *stage) freeze() (frozen []epochs) {
	for _, op := range s.ops() {
		frozen = append(frozen, slices.Clone(op.epochs))
	}
	return frozen
}

// finish lets the stage's readers have a job's outputs.
func (s *stage) finish(j job, seconds float64) {
	before := s.stores[0].Bytes()
	if s.busy = false; s.sparseRow() > 0 {
		s.root.keepRows(j, s.sparseRow())
	} else {
		for _, store := range s.stores {
			store.ring.held.Hi = s.storedBytes(store, s.done)
			if store != s.root {
				store.drop(0, len(store.epochs)-1) // no job reads a way's records
			}
		}
	}
	s.root.made.Add((s.stores[0].Bytes()-before)*int64(len(s.stores)), seconds)
}

// launchOneGroup launches a single job on a single group.
func launchOneGroup(q device.Queue, k device.Kernel, lanes int, job plan.Job) {
	q.Launch(k, device.Grid{Groups: 1, Lanes: lanes, Jobs: 1}, 1, plan.Pack(nil, []plan.Job{job}, 1))
}

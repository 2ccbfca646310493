// Package run executes a plan on one device. Samples enter through an Upload into a ring. Stream.Commit says how far each
// op may compute, Executor.Advance launches the stages from ring to ring, and Executor.Download brings the results back.
//
// None of those calls waits. What would is a task, which runs on a thread and a queue of its own. A stage has one job at a
// time, so while it works on a batch, the stage before it can work on the next.
//
// Every stream is a function of its element index. A change of parameters starts a new epoch at an index, so fused
// history can be computed again at any time and comes out the same.
package run

import (
	"slices"
	"sync/atomic"

	"github.com/pkg/errors"

	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// Options are the settings of an executor.
type Options struct {
	// CPU runs the feedback loops that must go serially, and the stages that the device is unfit for.
	CPU device.Device
	// Sync waits for each launch, so that a fault names its stage.
	Sync bool
	// Poison fills memory that holds no sample with NaN.
	Poison bool
	// FixedCosts places feedback loops by what they usually cost, and not by what they are measured to.
	FixedCosts bool
	// Serial has feedback loops run on cores, and uncut.
	Serial bool
	// Rewrite has joints take all that they can, whether or not that pays.
	Rewrite bool
	// Wake is called whenever a task has ended, from its thread, and must lead to a Collect. Without it, tasks run in the caller.
	Wake func()
	// Show, if set, is given the source of each kernel.
	Show func(source string)
}

// Executor runs the stages of one island. It is not safe for concurrent use. After a failure it does nothing more.
type Executor struct {
	// Launches counts this executor's kernel launches.
	Launches atomic.Int64

	device  device.Device
	info    device.Info
	options Options
	timing  bool
	// gather packs small pieces for one copy. It is nil where there are never many, or the device is unfit for it.
	gather *compile.Kernel

	// queue and heap are those of own, which launches whatever the host need not wait for.
	own     *worker
	queue   device.Queue
	heap    *heap
	streams map[*plan.Op]*Stream
	ops     []*plan.Op
	stages  []*stage
	levels  [][]*stage
	uploads []*Upload
	teams   map[kernel.Joint]*team

	tasks
	downloading  bool
	downloadCost cost
	// batching means that this Advance has queued a launch.
	batching bool

	// recutting is a new plan that takes over once it is compiled. retired are old programs, whose launches may be queued.
	recutting *compilation
	retired   []*program
	err       error
}

// New returns an executor with its kernels compiled. The ops' forms must have been made for info.
func New(d device.Device, info device.Info, ops []*plan.Op, stages []*plan.Stage, options Options) (ex *Executor, err error) {
	ex = &Executor{device: d, info: info, options: options, timing: Timing.Load(), ops: ops, streams: map[*plan.Op]*Stream{}}
	ex.teams = map[kernel.Joint]*team{}
	if ex.own, err = newWorker(ex); err != nil {
		return nil, err
	}
	ex.queue, ex.heap, ex.signal = ex.own.queue, ex.own.heap, make(chan struct{}, 1)
	for _, op := range ops {
		ex.streams[op] = newStream(ex, op)
	}
	compiling := ex.startCompiling(stages)
	ex.openTeams()
	if info.Wide && hasManyPieces(ops) {
		if ex.gather, err = compile.Load(d, plan.Standalone(gatherKernel(info))); !errors.As(err, new(device.Unfit)) {
			ex.fail(err)
		}
	}
	ex.build(compiling)
	if err := ex.Err(); err != nil {
		ex.Close()
		return nil, err
	}
	return ex, nil
}

// hasManyPieces reports whether one copy may have many: from the streams that the host reads, or for a loop's repairs.
func hasManyPieces(ops []*plan.Op) bool {
	exported := 0
	for _, op := range ops {
		if op.Form.Loop() != nil {
			return true
		}
		if op.Exported {
			exported++
		}
	}
	return exported >= manyPieces
}

// build waits for a compilation, and replaces the executor's stages with the new ones.
func (ex *Executor) build(c *compilation) {
	<-c.done
	for _, s := range ex.stages {
		ex.retire(s.program)
	}
	ex.stages, ex.levels = nil, nil
	for i, p := range c.programs {
		if p.stage.Level == len(ex.levels) {
			ex.levels = append(ex.levels, nil)
		}
		s := newStage(ex, p)
		s.fail(c.failures[i])
		ex.levels[s.Level], ex.stages = append(ex.levels[s.Level], s), append(ex.stages, s)
	}
}

// Stream returns an op's stream.
func (ex *Executor) Stream(op *plan.Op) *Stream { return ex.streams[op] }

// Siblings returns the groups of stages that share their launches.
func (ex *Executor) Siblings() (groups [][]*plan.Stage) {
	for _, level := range ex.levels {
		var jobs []job
		for _, s := range level {
			jobs = append(jobs, job{stage: s})
		}
		for _, siblings := range bySiblings(jobs) {
			var group []*plan.Stage
			for _, j := range siblings {
				group = append(group, j.stage.Stage)
			}
			groups = append(groups, group)
		}
	}
	return groups
}

// Unfit returns why a stage runs on the CPU instead of the device, or "" if it does not.
func (ex *Executor) Unfit(planned *plan.Stage) device.Unfit {
	return ex.stages[slices.IndexFunc(ex.stages, func(s *stage) bool { return s.Stage == planned })].unfit
}

// Advance launches every stage whose inputs allow it, up to what has been committed, and reports whether there was any.
// Siblings share their launches.
func (ex *Executor) Advance() (launched bool) {
	ex.inlined, ex.batching = 0, false
	for launched = ex.launchDue(); ex.recut(); {
		launched = ex.launchDue() || launched
	}
	for _, s := range ex.stages {
		if s.touched && s.done >= s.root.committed {
			s.dropEpochs()
			s.touched = false
		}
	}
	return launched
}

func (ex *Executor) launchDue() (launched bool) {
	for _, level := range ex.levels {
		for ex.Err() == nil && ex.launchLevel(level) {
			launched = true
		}
	}
	return launched
}

// launchLevel starts the next job of each stage that is due, and reports whether there was any.
func (ex *Executor) launchLevel(level []*stage) bool {
	var alone []job
	var teams []*team
	members := map[*team][]job{}
	for _, s := range level {
		if s.external || !s.due() {
			continue
		}
		if s.prepare(); ex.Err() != nil {
			return false
		}
		if s.team == nil || s.unfit != "" {
			alone = append(alone, s.begin())
		} else if members[s.team] = append(members[s.team], s.begin()); len(members[s.team]) == 1 {
			teams = append(teams, s.team)
		}
	}
	for _, t := range teams {
		ex.launchTeam(t, members[t])
	}
	for _, siblings := range bySiblings(alone) {
		ex.launchSiblings(siblings)
	}
	return len(teams)+len(alone) > 0
}

// noteQueued counts a launch on the executor's own queue.
func (ex *Executor) noteQueued() {
	if !ex.batching {
		ex.queued, ex.batching = ex.queued+1, true
	}
	ex.awaited = min(ex.awaited, ex.queued-1)
}

// Mark makes an event stand for all the work queued so far.
func (ex *Executor) Mark(event device.Event) { ex.queue.Mark(event) }

// Time returns the seconds that the device spends on the work that a call queues.
func (ex *Executor) Time(call func()) float64 { return ex.queue.Time(call) }

// Drain waits for all the work that has been started.
func (ex *Executor) Drain() {
	ex.awaitTasks()
	ex.fail(ex.queue.Drain())
}

func (ex *Executor) fail(err error) {
	if ex.err == nil {
		ex.err = err
	}
}

// Err returns the executor's first failure.
func (ex *Executor) Err() error {
	ex.fail(ex.own.Err())
	return ex.err
}

// Close waits for the device, and releases all that the executor holds.
func (ex *Executor) Close() {
	ex.awaitTasks()
	for _, w := range append(ex.idle, ex.own) {
		w.close()
	}
	for _, upload := range ex.uploads {
		upload.close()
	}
	for _, s := range ex.stages {
		s.release()
	}
	ex.releaseRetired()
	ex.gather.Release()
	for _, t := range ex.teams {
		for _, k := range t.kernels {
			k.Release()
		}
	}
	if ex.recutting != nil {
		ex.recutting.abandon()
	}
	for _, stream := range ex.streams {
		RingRefs{stream.ring.ref, stream.ring.spare}.Release()
	}
}

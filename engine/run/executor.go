// Package run executes a plan on one device. Samples enter through an Upload into a ring. Stream.Commit says how far each
// op may compute, Executor.Advance launches the stages from ring to ring, and Stream.Download brings the results back.
//
// Every stream is a function of its element index. A change of parameters starts a new epoch at an index, so fused
// history can be computed again at any time and comes out the same.
package run

import (
	"slices"

	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// Options are the settings of an executor.
type Options struct {
	// CPU runs the feedback loops that must go serially, and the stages that the device is unfit for.
	CPU device.Device
	// Sync waits for each launch, so that a fault names its stage.
	Sync bool
	// Poison fills memory that holds no sample with NaN.
	Poison bool
	// Show, if set, is given the source of each kernel.
	Show func(source string)
}

// Executor runs the stages of one island. It is not safe for concurrent use. After a failure it does nothing more.
type Executor struct {
	// Launches counts this executor's kernel launches.
	Launches int64

	device  device.Device
	info    device.Info
	options Options
	timing  bool
	queue   device.Queue
	heap    *heap
	streams map[*plan.Op]*Stream
	ops     []*plan.Op
	stages  []*stage
	levels  [][]*stage
	uploads []*Upload
	// jobs and args are buffers that every launch reuses.
	jobs []plan.Job
	args []byte
	// chunkTables is the scratch memory of feedback loops.
	chunkTables scratchBuffer
	// gather packs many small outputs into deviceStaging, so that one copy to hostStaging downloads them all.
	gather        *compile.Kernel
	deviceStaging scratchBuffer
	hostStaging   []byte
	cpu           *cpuFallback // nil until a job has run there
	// saving receives the history that a job saves.
	saving scratchBuffer
	// recutting is a new plan that takes over once it is compiled. retired are old programs, whose launches may be queued.
	recutting *compilation
	retired   []*program
	err       error
}

// New returns an executor with its kernels compiled. The ops' forms must have been made for info.
func New(d device.Device, info device.Info, ops []*plan.Op, stages []*plan.Stage, options Options) (*Executor, error) {
	queue, err := d.NewQueue()
	if err != nil {
		return nil, err
	}
	ex := &Executor{device: d, info: info, options: options, queue: queue, ops: ops, streams: map[*plan.Op]*Stream{}}
	ex.timing = Timing.Load()
	ex.heap = newHeap(d, queue, options.Poison, ex.fail)
	for _, op := range ops {
		ex.streams[op] = newStream(ex, op)
	}
	ex.build(ex.startCompiling(stages))
	if err := ex.Err(); err != nil {
		ex.Close()
		return nil, err
	}
	return ex, nil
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
		for _, siblings := range bySiblings(level) {
			var group []*plan.Stage
			for _, s := range siblings {
				group = append(group, s.Stage)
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

// Advance launches every stage up to what has been committed. Siblings share their launches.
func (ex *Executor) Advance() {
	for _, upload := range ex.uploads {
		upload.stream.ring.held.Hi = upload.Arrived()
	}
	for _, level := range ex.levels {
		for ex.Err() == nil {
			var due []*stage
			for _, s := range level {
				if s.done < s.root.committed {
					s.prepare()
					due = append(due, s)
				}
			}
			if len(due) == 0 {
				break
			}
			for _, siblings := range bySiblings(due) {
				ex.launch(siblings)
			}
		}
	}
	for _, s := range ex.stages {
		s.dropEpochs()
	}
	if ex.recut() {
		ex.Advance()
	}
}

// bySiblings groups stages by their kernel. A stage that has none on the device goes alone.
func bySiblings(stages []*stage) (groups [][]*stage) {
	index := map[*compile.Kernel]int{}
	for _, s := range stages {
		if i, known := index[s.kernel]; known && s.kernel != nil {
			groups[i] = append(groups[i], s)
			continue
		}
		index[s.kernel], groups = len(groups), append(groups, []*stage{s})
	}
	return groups
}

func (ex *Executor) launch(siblings []*stage) {
	jobs := ex.jobs[:0]
	for _, s := range siblings {
		jobs = append(jobs, s.job())
	}
	ex.jobs = jobs
	if ex.Err() != nil {
		return
	}
	seconds := ex.timed(ex.queue, func() { ex.count(ex.dispatch(siblings, jobs)) })
	if ex.options.Sync {
		siblings[0].fail(ex.queue.Drain())
	}
	for i, s := range siblings {
		before := s.stores[0].Bytes()
		s.finish(jobs[i].Span)
		s.root.made.Add((s.stores[0].Bytes()-before)*int64(len(s.stores)), seconds/float64(len(siblings)))
	}
}

// dispatch queues the jobs of stages that have one kernel.
func (ex *Executor) dispatch(siblings []*stage, jobs []plan.Job) (launches int) {
	first := siblings[0]
	switch {
	case first.form.Tiling != nil && first.form.Tiling.Feedback != nil:
		ex.runFeedback(siblings, jobs)
	case first.unfit != "":
		launches = first.runUnfit(jobs[0])
	case first.form.Call != nil:
		launches = first.form.Call(ex.queue, first.batch(jobs[0]))
	default:
		grid := device.Grid{Lanes: first.form.Tiling.Lanes, Jobs: len(jobs)}
		for i, s := range siblings {
			groups, passes := s.form.Tiling.Grid(jobs[i].Span.Len())
			grid.Groups, launches = max(grid.Groups, groups), max(launches, passes)
		}
		ex.args = plan.Pack(ex.args[:0], jobs, launches)
		ex.queue.Launch(first.kernel.Code, grid, launches, ex.args)
	}
	return launches
}

// launchOneGroup launches a single job on a single group.
func launchOneGroup(q device.Queue, k *compile.Kernel, lanes int, job plan.Job) {
	q.Launch(k.Code, device.Grid{Groups: 1, Lanes: lanes, Jobs: 1}, 1, plan.Pack(nil, []plan.Job{job}, 1))
}

func (ex *Executor) count(launches int) {
	ex.Launches += int64(launches)
	report.Counters.Launches.Add(int64(launches))
}

// Mark makes an event stand for all the work queued so far.
func (ex *Executor) Mark(event device.Event) { ex.queue.Mark(event) }

// Time returns the seconds that the device spends on the work that a call queues.
func (ex *Executor) Time(call func()) float64 { return ex.queue.Time(call) }

// Drain waits for all the work queued so far.
func (ex *Executor) Drain() { ex.fail(ex.queue.Drain()) }

func (ex *Executor) fail(err error) {
	if ex.err == nil {
		ex.err = err
	}
}

// Err returns the executor's first failure.
func (ex *Executor) Err() error {
	ex.fail(ex.queue.Err())
	return ex.err
}

// Close waits for the device, and releases all that the executor holds.
func (ex *Executor) Close() {
	for _, upload := range ex.uploads {
		upload.close()
	}
	ex.queue.Close()
	ex.heap.close()
	for _, s := range ex.stages {
		s.release()
	}
	ex.releaseRetired()
	ex.gather.Release()
	if ex.recutting != nil {
		ex.recutting.abandon()
	}
	for _, stream := range ex.streams {
		RingRefs{stream.ring.ref, stream.ring.spare}.Release()
	}
	if ex.cpu != nil {
		ex.cpu.heap.queue.Close()
		ex.cpu.heap.close()
	}
}

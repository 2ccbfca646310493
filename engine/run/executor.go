// Package run executes a plan on one device: it keeps the rings, and launches what has been decided.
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

// Options are the settings of a machine.
type Options struct {
	// CPU is the CPU, for loops that the device would run on one lane, and stages that it cannot run.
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
	// Launches are the machine's share of the process's.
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
	// jobs and args are room for those of a launch.
	jobs []plan.Job
	args []byte
	// chunkTables is the scratch memory of feedback loops, and host is set once a stage has run on the CPU.
	chunkTables scratchBuffer
	// gather fills the crate, in which parcels come down to the dock.
	gather        *compile.Kernel
	deviceStaging scratchBuffer
	hostStaging   []byte
	cpu           *cpuFallback
	// saving receives the history that a job saves.
	saving scratchBuffer
	// recutting are the stages that will take over once they are compiled, and retired the programs of past ones.
	recutting *compilation
	retired   []*program
	err       error
}

// New returns a machine with its kernels compiled. The ops' forms were made for info.
func New(d device.Device, info device.Info, ops []*plan.Op, stages []*plan.Stage, options Options) (*Executor, error) {
	queue, err := d.NewQueue()
	if err != nil {
		return nil, err
	}
	m := &Executor{device: d, info: info, options: options, queue: queue, ops: ops, streams: map[*plan.Op]*Stream{}}
	m.timing = Timing.Load()
	m.heap = newHeap(d, queue, options.Poison, m.fail)
	for _, op := range ops {
		m.streams[op] = newStream(m, op)
	}
	m.build(m.startCompiling(stages))
	if err := m.Err(); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// build waits for some stages to be compiled. They take the place of any that the machine had.
func (m *Executor) build(c *compilation) {
	<-c.done
	for _, s := range m.stages {
		m.retire(s.program)
	}
	m.stages, m.levels = nil, nil
	for i, p := range c.programs {
		if p.stage.Level == len(m.levels) {
			m.levels = append(m.levels, nil)
		}
		s := newStage(m, p)
		s.fail(c.failures[i])
		m.levels[s.Level], m.stages = append(m.levels[s.Level], s), append(m.stages, s)
	}
}

// Stream returns an op's stream.
func (m *Executor) Stream(op *plan.Op) *Stream { return m.streams[op] }

// Siblings returns the groups of stages that share their launches.
func (m *Executor) Siblings() (groups [][]*plan.Stage) {
	for _, level := range m.levels {
		for _, batch := range batches(level) {
			var group []*plan.Stage
			for _, s := range batch {
				group = append(group, s.Stage)
			}
			groups = append(groups, group)
		}
	}
	return groups
}

// Unfit returns why a stage runs on the CPU instead of the device, if it does.
func (m *Executor) Unfit(planned *plan.Stage) device.Unfit {
	return m.stages[slices.IndexFunc(m.stages, func(s *stage) bool { return s.Stage == planned })].unfit
}

// Advance launches every stage up to what has been decided. Stages of one form go in one launch.
func (m *Executor) Advance() {
	for _, upload := range m.uploads {
		upload.stream.ring.held.Hi = upload.Arrived()
	}
	for _, level := range m.levels {
		for m.Err() == nil {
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
			for _, batch := range batches(due) {
				m.launch(batch)
			}
		}
	}
	for _, s := range m.stages {
		s.dropEpochs()
	}
	if m.recut() {
		m.Advance()
	}
}

// batches groups stages by their kernel. A stage that has none on the device goes alone.
func batches(stages []*stage) (groups [][]*stage) {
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

func (m *Executor) launch(batch []*stage) {
	jobs := m.jobs[:0]
	for _, s := range batch {
		jobs = append(jobs, s.job())
	}
	m.jobs = jobs
	if m.Err() != nil {
		return
	}
	seconds := m.timed(m.queue, func() { m.count(m.dispatch(batch, jobs)) })
	if m.options.Sync {
		batch[0].fail(m.queue.Drain())
	}
	for i, s := range batch {
		before := s.stores[0].Bytes()
		s.finish(jobs[i].Span)
		s.root.made.Add((s.stores[0].Bytes()-before)*int64(len(s.stores)), seconds/float64(len(batch)))
	}
}

// dispatch queues the jobs of stages that have one kernel.
func (m *Executor) dispatch(batch []*stage, jobs []plan.Job) (launches int) {
	first := batch[0]
	switch {
	case first.form.Tiling != nil && first.form.Tiling.Feedback != nil:
		m.runFeedback(batch, jobs)
	case first.unfit != "":
		launches = first.runUnfit(jobs[0])
	case first.form.Call != nil:
		launches = first.form.Call(m.queue, first.batch(jobs[0]))
	default:
		grid := device.Grid{Lanes: first.form.Tiling.Lanes, Jobs: len(jobs)}
		for i, s := range batch {
			groups, passes := s.form.Tiling.Grid(jobs[i].Span.Len())
			grid.Groups, launches = max(grid.Groups, groups), max(launches, passes)
		}
		m.args = plan.Pack(m.args[:0], jobs, launches)
		m.queue.Launch(first.kernel.Code, grid, launches, m.args)
	}
	return launches
}

func (m *Executor) count(launches int) {
	m.Launches += int64(launches)
	report.Counters.Launches.Add(int64(launches))
}

// Mark makes an event stand for all the work queued so far.
func (m *Executor) Mark(event device.Event) { m.queue.Mark(event) }

// Time returns the seconds that the device takes over the work that a call queues.
func (m *Executor) Time(call func()) float64 { return m.queue.Time(call) }

// Drain waits for all the work queued so far.
func (m *Executor) Drain() { m.fail(m.queue.Drain()) }

func (m *Executor) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// Err returns the machine's first failure.
func (m *Executor) Err() error {
	m.fail(m.queue.Err())
	return m.err
}

// Close waits for the device, and releases all that the machine holds.
func (m *Executor) Close() {
	for _, upload := range m.uploads {
		upload.close()
	}
	m.queue.Close()
	m.heap.close()
	for _, s := range m.stages {
		s.release()
	}
	m.releaseRetired()
	m.gather.Release()
	if m.recutting != nil {
		m.recutting.abandon()
	}
	for _, stream := range m.streams {
		RingRefs{stream.ring.ref, stream.ring.spare}.Release()
	}
	if m.cpu != nil {
		m.cpu.close()
	}
}

package run

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// cpuFallback runs jobs on the CPU for an executor on another device: serial loops, and stages that the device is unfit for.
type cpuFallback struct {
	heap   *heap
	memory scratchBuffer
	// tables are those of the last run, kept in case the next has the same.
	tables  []*table
	staging []byte
}

func (ex *Executor) openCPU() *cpuFallback {
	if ex.cpu == nil {
		queue, err := ex.options.CPU.NewQueue()
		if ex.fail(err); err != nil {
			return nil
		}
		ex.cpu = &cpuFallback{heap: newHeap(ex.options.CPU, queue, ex.options.Poison, ex.fail)}
	}
	return ex.cpu
}

// copyBetween copies between the memories of two devices.
func (c *cpuFallback) copyBetween(to device.Queue, dst device.Addr, from device.Queue, src device.Addr, bytes int64) {
	c.staging = slices.Grow(c.staging[:0], int(bytes))[:bytes]
	from.Download(c.staging, src)
	to.Upload(dst, c.staging)
}

// records returns the parameter records for a span of a stream, with their tables in the CPU's heap.
func (c *cpuFallback) records(s *Stream, span kernel.Span) (records [][]byte) {
	for _, e := range s.epochsOf(span) {
		record, tables := c.heap.record(e.from, e.form)
		records, c.tables = append(records, record), append(c.tables, tables...)
	}
	return records
}

// transfer is the bytes behind one of a job's addresses. They are copied in from the device, out to it, or neither.
type transfer struct {
	addr    *device.Addr
	bytes   kernel.Span
	in, out bool
	// onDevice is the address on the device.
	onDevice device.Addr
}

// transfers returns all the memory of a job, given the spans of its streams.
func (s *stage) transfers(job *plan.Job, spans []kernel.Span, early bool, scratch int64) (all []transfer) {
	add := func(addr *device.Addr, bytes kernel.Span, in, out bool) {
		if !bytes.Empty() {
			all = append(all, transfer{addr, bytes, in, out, *addr})
		}
	}
	for i := range job.Rings {
		add(&job.Rings[i], spans[i], true, false)
	}
	for i, in := range s.LookingBack {
		size, history := in.Op.In[in.Port].Type.Size, &job.Histories[i]
		if !early {
			history.Len = 0
		}
		if add(&history.Addr, kernel.Span{Hi: history.Len * size}, true, false); job.Saves == i+1 {
			add(&job.Out, kernel.Span{Hi: job.Span.Len() * size}, false, true)
		}
	}
	if job.Saves > 0 {
		return all
	}
	out := kernel.Span{Lo: s.storedBytes(s.root, job.Span.Lo), Hi: s.storedBytes(s.root, job.Span.Hi)}
	if row := s.sparseRow(); row > 0 {
		out = kernel.Span{Hi: job.Span.Len() * row}
	}
	for i := range job.Ways {
		add(&job.Ways[i], out, false, true)
	}
	if job.Ways == nil {
		add(&job.Out, out, false, true)
	}
	if tiling := s.form.Tiling; tiling != nil {
		add(&job.StateIn, kernel.Span{Hi: tiling.State}, true, false)
		add(&job.StateOut, kernel.Span{Hi: tiling.State}, false, true)
		add(&job.Scratch, kernel.Span{Hi: max(tiling.Scratch, scratch)}, false, false)
	}
	return all
}

// runOnCPU copies a job's memory to the CPU, with at least so much scratch, calls run, and copies the results back.
func (s *stage) runOnCPU(job plan.Job, scratch int64, run func(q device.Queue, job plan.Job)) {
	ex, c := s.executor, s.executor.openCPU()
	if s.fail(s.cpuErr); ex.Err() != nil {
		return
	}
	job.Rings, job.Ways, job.Histories, job.Records = slices.Clone(job.Rings), slices.Clone(job.Ways), slices.Clone(job.Histories), nil
	spans, early := s.spans(&job, false)
	last := c.tables
	c.tables = nil
	for i, op := range s.ops() {
		job.Records = append(job.Records, c.records(op, spans[len(s.Reads)+i]))
	}
	for _, t := range last {
		c.heap.release(t)
	}

	// The transfers lie one after another in one buffer, each aligned as on the device.
	transfers, size := s.transfers(&job, spans, early, scratch), int64(0)
	for _, t := range transfers {
		aligned := t.bytes.Rows(ringAlignment).Times(ringAlignment)
		*t.addr, size = device.Addr(size-aligned.Lo), size+aligned.Len()
	}
	base, queue := c.heap.fit(&c.memory, size), c.heap.queue
	for _, t := range transfers {
		if *t.addr += base; t.in && ex.Err() == nil {
			c.copyBetween(queue, t.addr.Plus(t.bytes.Lo), ex.queue, t.onDevice.Plus(t.bytes.Lo), t.bytes.Len())
		}
	}
	if ex.Err() != nil {
		return
	}
	run(queue, job)
	for _, t := range transfers {
		if t.out {
			c.copyBetween(ex.queue, t.onDevice.Plus(t.bytes.Lo), queue, t.addr.Plus(t.bytes.Lo), t.bytes.Len())
		}
	}
	s.fail(queue.Err())
}

// runUnfit runs on the CPU a job that the device is unfit for.
func (s *stage) runUnfit(job plan.Job) (launches int) {
	s.runOnCPU(job, 0, func(q device.Queue, job plan.Job) {
		if s.form.Call != nil {
			launches = s.form.Call(q, s.batch(job))
			return
		}
		grid := device.Grid{Lanes: 1, Jobs: 1}
		grid.Groups, launches = s.form.Tiling.Grid(job.Span.Len())
		q.Launch(s.cpuKernel.Code, grid, launches, plan.Pack(nil, []plan.Job{job}, launches))
	})
	return launches
}

// runSerially runs a span of a feedback loop's job on the CPU, and advances the state to the span's end.
func (s *stage) runSerially(job plan.Job, span kernel.Span, state []float32) {
	job.Span = span
	whole := speculativeRun{job: job, loop: s.form.Tiling.Feedback}
	whole.cut(whole.steps(), 0, state)
	report.Counters.SerialSteps.Add(whole.steps())
	table := whole.chunkTable()
	s.runOnCPU(job, int64(len(table)), func(q device.Queue, job plan.Job) {
		q.Upload(job.Scratch, table)
		launchOneGroup(q, s.cpuKernel, 1, job)
		q.Download(bytesOf(whole.seams), job.Scratch+chunkTableHeader)
		copy(state, whole.end(0))
	})
}

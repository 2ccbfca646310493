package run

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// cpuFallback is the CPU, where it runs serial loops, and stages that are beyond the device, for a machine on another device.
type cpuFallback struct {
	heap   *heap
	memory scratchBuffer
	// tables are those of the last run, kept in case the next has the same.
	tables  []*table
	staging []byte
}

func (m *Executor) openCPU() *cpuFallback {
	if m.cpu == nil {
		queue, err := m.options.CPU.NewQueue()
		if m.fail(err); err != nil {
			return nil
		}
		m.cpu = &cpuFallback{heap: newHeap(m.options.CPU, queue, m.options.Poison, m.fail)}
	}
	return m.cpu
}

func (h *cpuFallback) close() {
	h.heap.queue.Close()
	h.heap.close()
}

// copyBetween copies between the memories of two devices.
func (h *cpuFallback) copyBetween(to device.Queue, dst device.Addr, from device.Queue, src device.Addr, bytes int64) {
	h.staging = slices.Grow(h.staging[:0], int(bytes))[:bytes]
	from.Download(h.staging, src)
	to.Upload(dst, h.staging)
}

// records returns those of a span of a stream, with their tables in the host's memory.
func (h *cpuFallback) records(s *Stream, span kernel.Span) (records [][]byte) {
	for _, e := range s.epochsOf(span) {
		record, tables := h.heap.record(e.from, e.form)
		records, h.tables = append(records, record), append(h.tables, tables...)
	}
	return records
}

// transfer is some bytes that a job finds at one of its addresses. They come from the device, go back to it, or neither.
type transfer struct {
	addr    *device.Addr
	bytes   kernel.Span
	in, out bool
	// onDevice is the address on the device.
	onDevice device.Addr
}

// transfers returns all the memory of a job, given the spans of its streams.
func (s *stage) transfers(job *plan.Job, spans []kernel.Span, early bool, scratch int64) (all []transfer) {
	add := func(addr *device.Addr, bytes kernel.Span, comes, goes bool) {
		if !bytes.Empty() {
			all = append(all, transfer{addr, bytes, comes, goes, *addr})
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
	if loop := s.form.Tiling; loop != nil {
		add(&job.StateIn, kernel.Span{Hi: loop.State}, true, false)
		add(&job.StateOut, kernel.Span{Hi: loop.State}, false, true)
		add(&job.Scratch, kernel.Span{Hi: max(loop.Scratch, scratch)}, false, false)
	}
	return all
}

// runOnCPU brings a job to the CPU with at least so much scratch memory, lets a call run it there, and takes its results back.
func (s *stage) runOnCPU(job plan.Job, scratch int64, run func(q device.Queue, job plan.Job)) {
	m, h := s.executor, s.executor.openCPU()
	if s.fail(s.cpuErr); m.Err() != nil {
		return
	}
	job.Rings, job.Ways, job.Histories, job.Records = slices.Clone(job.Rings), slices.Clone(job.Ways), slices.Clone(job.Histories), nil
	spans, early := s.spans(&job, false)
	last := h.tables
	h.tables = nil
	for i, op := range s.ops() {
		job.Records = append(job.Records, h.records(op, spans[len(s.Reads)+i]))
	}
	for _, t := range last {
		h.heap.release(t)
	}

	// The pieces lie one after another, each aligned as on the device.
	cargo, size := s.transfers(&job, spans, early, scratch), int64(0)
	for _, p := range cargo {
		aligned := p.bytes.Rows(ringAlignment).Times(ringAlignment)
		*p.addr, size = device.Addr(size-aligned.Lo), size+aligned.Len()
	}
	base, queue := h.heap.fit(&h.memory, size), h.heap.queue
	for _, p := range cargo {
		if *p.addr += base; p.in && m.Err() == nil {
			h.copyBetween(queue, p.addr.Plus(p.bytes.Lo), m.queue, p.onDevice.Plus(p.bytes.Lo), p.bytes.Len())
		}
	}
	if m.Err() != nil {
		return
	}
	run(queue, job)
	for _, p := range cargo {
		if p.out {
			h.copyBetween(m.queue, p.onDevice.Plus(p.bytes.Lo), queue, p.addr.Plus(p.bytes.Lo), p.bytes.Len())
		}
	}
	s.fail(queue.Err())
}

// runUnfit runs a job that the device is unfit for.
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

// runSerially runs part of a job of a feedback loop serially on the CPU, and brings the state up to its end.
func (s *stage) runSerially(job plan.Job, span kernel.Span, state []float32) {
	job.Span = span
	whole := speculativeRun{job: job, loop: s.form.Tiling.Feedback}
	whole.cut(whole.steps(), 0, state)
	report.Counters.SerialSteps.Add(whole.steps())
	orders := whole.chunkTable()
	s.runOnCPU(job, int64(len(orders)), func(q device.Queue, job plan.Job) {
		q.Upload(job.Scratch, orders)
		q.Launch(s.cpuKernel.Code, device.Grid{Groups: 1, Lanes: 1, Jobs: 1}, 1, plan.Pack(nil, []plan.Job{job}, 1))
		q.Download(bytesOf(whole.seams), job.Scratch+chunkTableHeader)
		copy(state, whole.end(0))
	})
}

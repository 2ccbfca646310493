package run

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// host is the CPU, where it runs serial loops for a machine on another device.
type host struct {
	heap   *heap
	memory room
	// tables are those of the last run, kept in case the next has the same.
	tables  []*table
	staging []byte
}

func (m *Machine) openHost() *host {
	if m.host == nil {
		queue, err := m.options.Host.NewQueue()
		if m.fail(err); err != nil {
			return nil
		}
		m.host = &host{heap: newHeap(m.options.Host, queue, m.options.Poison, m.fail)}
	}
	return m.host
}

func (h *host) close() {
	h.heap.queue.Close()
	h.heap.close()
}

// carry copies between the memories of two devices.
func (h *host) carry(to device.Queue, dst device.Addr, from device.Queue, src device.Addr, bytes int64) {
	h.staging = slices.Grow(h.staging[:0], int(bytes))[:bytes]
	from.Download(h.staging, src)
	to.Upload(dst, h.staging)
}

// records returns those of a span of a stream, with their tables in the host's memory.
func (h *host) records(s *Stream, span kernel.Span) (records [][]byte) {
	last := h.tables
	h.tables = nil
	for _, e := range s.epochs[s.epochAt(span.Lo) : s.epochAt(span.Hi-1)+1] {
		record, tables := h.heap.record(e.from, e.form)
		records, h.tables = append(records, record), append(h.tables, tables...)
	}
	for _, t := range last {
		h.heap.release(t)
	}
	return records
}

// detour runs part of a job of a feedback loop serially on the CPU, and brings the state up to its end.
func (s *stage) detour(job plan.Job, span kernel.Span, state []float32) {
	m, h := s.machine, s.machine.openHost()
	if s.hostKernel == nil && m.Err() == nil {
		form, loop := *s.form, *s.form.Loop
		form.Loop, loop.Lanes = &loop, 1
		var err error
		s.hostKernel, err = load(m.options.Host, s.Source(&form))
		s.blame(err)
	}
	if m.Err() != nil {
		return
	}
	whole := attempt{job: plan.Job{Span: span}, loop: s.form.Loop.Feedback}
	whole.cut(whole.steps(), 0, state)
	Counters.SerialSteps.Add(whole.steps())

	// The orders, the outputs and each input lie one after another, each aligned as on the device.
	orders, out := whole.orders(), span.Times(s.Root().Out.Size)
	reads, _ := s.spans(span, false)
	var origins []device.Addr
	size := int64(0)
	for _, part := range append([]kernel.Span{{Hi: int64(len(orders))}, out}, reads[:len(s.Reads)]...) {
		part = part.Rows(ringAlignment).Times(ringAlignment)
		origins, size = append(origins, device.Addr(size-part.Lo)), size+part.Len()
	}
	base, queue := h.heap.fit(&h.memory, size), h.heap.queue
	for i := range origins {
		origins[i] += base
	}
	here := plan.Job{Span: span, Scratch: origins[0], Out: origins[1], Rings: origins[2:], Records: [][][]byte{h.records(s.root, span)}}
	if m.Err() != nil {
		return
	}
	for i, ring := range job.Rings {
		h.carry(queue, here.Rings[i].Plus(reads[i].Lo), m.queue, ring.Plus(reads[i].Lo), reads[i].Len())
	}
	queue.Upload(here.Scratch, orders)
	queue.Launch(s.hostKernel, device.Grid{Groups: 1, Lanes: 1, Jobs: 1}, 1, plan.Pack(nil, []plan.Job{here}, 1))
	queue.Download(bytesOf(whole.seams), here.Scratch+ordersHeader)
	h.carry(m.queue, job.Out.Plus(out.Lo), queue, here.Out.Plus(out.Lo), out.Len())
	copy(state, whole.end(0))
	s.blame(queue.Err())
}

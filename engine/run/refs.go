package run

import (
	"slices"
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/report"
)

// ringRef is the memory of a ring that has been lent. The ring is one of its users, and the last user frees it.
type ringRef struct {
	device   device.Device
	addr     device.Addr
	capacity int64
	users    atomic.Int64
}

func (l *ringRef) shared() bool { return l != nil && l.users.Load() > 1 }

func (l *ringRef) release() {
	if l != nil && l.users.Add(-1) == 0 {
		l.device.Free(l.addr)
		report.Counters.DeviceBytes.Add(-l.capacity)
	}
}

// RingRefs keeps some rings' bytes where and as they are, even after their machine has closed. It is safe for concurrent use.
type RingRefs []*ringRef

// Retain returns the loan, which must then be returned once more.
func (loan RingRefs) Retain() RingRefs {
	for _, l := range loan {
		l.users.Add(1)
	}
	return loan
}

// Release ends the loan. No work that uses its memory may be queued outside the machine.
func (loan RingRefs) Release() {
	for _, l := range loan {
		l.release()
	}
}

// ExternalBatch hands the caller the job of a Call's stream up to an index, and counts it as launched. The caller fills its outputs
// once the work queued so far is done, and before it lets any reader decide on them. It may leave the machine meanwhile.
func (s *Stream) ExternalBatch(end int64) (batch kernel.Batch, loan RingRefs) {
	m := s.executor
	own := s.stage
	s.Commit(end)
	job := own.job()
	if m.Err() != nil {
		return batch, nil
	}
	for _, stream := range slices.Concat(own.reads(), own.stores) {
		r := &stream.ring
		if r.ref == nil {
			r.ref = &ringRef{device: m.device, addr: r.addr, capacity: r.capacity}
			r.ref.users.Store(1)
			delete(m.heap.sizes, r.addr)
		}
		loan = append(loan, r.ref)
	}
	own.finish(job.Span)
	return own.batch(job), loan.Retain()
}

package run

import (
	"slices"
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// lease is the memory of a ring that has been lent. The ring is one of its users, and the last user frees it.
type lease struct {
	device   device.Device
	addr     device.Addr
	capacity int64
	users    atomic.Int64
}

func (l *lease) lent() bool { return l != nil && l.users.Load() > 1 }

func (l *lease) release() {
	if l != nil && l.users.Add(-1) == 0 {
		l.device.Free(l.addr)
		Counters.DeviceBytes.Add(-l.capacity)
	}
}

// Loan keeps some rings' bytes where and as they are, even after their machine has closed. It is safe for concurrent use.
type Loan []*lease

// Again returns the loan, which must then be returned once more.
func (loan Loan) Again() Loan {
	for _, l := range loan {
		l.users.Add(1)
	}
	return loan
}

// Return ends the loan. No work that uses its memory may be queued outside the machine.
func (loan Loan) Return() {
	for _, l := range loan {
		l.release()
	}
}

// Lend hands the caller the job of a Call's stream up to an index, and counts it as launched. The caller fills its outputs
// once the work queued so far is done, and before it lets any reader decide on them. It may leave the machine meanwhile.
func (s *Stream) Lend(end int64) (batch kernel.Batch, loan Loan) {
	m := s.machine
	own := s.stage
	s.Decide(end)
	job := own.job()
	if m.Err() != nil {
		return batch, nil
	}
	for _, stream := range slices.Concat(own.reads(), own.stores) {
		r := &stream.ring
		if r.lease == nil {
			r.lease = &lease{device: m.device, addr: r.addr, capacity: r.capacity}
			r.lease.users.Store(1)
			delete(m.heap.sizes, r.addr)
		}
		loan = append(loan, r.lease)
	}
	own.finish(job.Span)
	return own.batch(job), loan.Again()
}

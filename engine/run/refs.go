package run

import (
	"slices"
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/report"
)

// ringRef counts the users of a ring's memory, once that is shared outside the executor. The ring is one, and the last frees it.
type ringRef struct {
	device   device.Device
	addr     device.Addr
	capacity int64
	users    atomic.Int64
}

func (ref *ringRef) shared() bool { return ref != nil && ref.users.Load() > 1 }

func (ref *ringRef) release() {
	if ref != nil && ref.users.Add(-1) == 0 {
		ref.device.Free(ref.addr)
		report.Counters.DeviceBytes.Add(-ref.capacity)
	}
}

// RingRefs keeps some rings' memory in place and unchanged, even after their executor has closed. It is safe for concurrent use.
type RingRefs []*ringRef

// Retain adds a reference, which needs a Release of its own.
func (refs RingRefs) Retain() RingRefs {
	for _, ref := range refs {
		ref.users.Add(1)
	}
	return refs
}

// Release drops a reference. No work that uses the memory may still be queued outside the executor.
func (refs RingRefs) Release() {
	for _, ref := range refs {
		ref.release()
	}
}

// ExternalBatch hands the caller a Call's job up to an index, and counts it as launched. The caller fills the outputs
// after the work queued so far is done, and before any reader commits them. It need not hold the executor meanwhile.
func (s *Stream) ExternalBatch(end int64) (batch kernel.Batch, refs RingRefs) {
	ex, own := s.executor, s.stage
	s.Commit(end)
	job := own.job()
	if ex.Err() != nil {
		return batch, nil
	}
	for _, stream := range slices.Concat(own.reads(), own.stores) {
		r := &stream.ring
		if r.ref == nil {
			r.ref = &ringRef{device: ex.device, addr: r.addr, capacity: r.capacity}
			r.ref.users.Store(1)
			delete(ex.heap.sizes, r.addr)
		}
		refs = append(refs, r.ref)
	}
	own.finish(job.Span)
	return own.batch(job), refs.Retain()
}

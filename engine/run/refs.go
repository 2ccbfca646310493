package run

import (
	"slices"
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/report"
)

// ringRef counts the users of a ring's memory, once that is shared with a task or an array block. The ring is one, and the last frees it.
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

// MakeExternal leaves the jobs of the op, a Call, to ExternalBatch.
func (s *Stream) MakeExternal() { s.stage.external = true }

// ExternalBatch hands the caller the op's next job, if that is due, and counts it as done. The caller fills the outputs
// after the work queued so far, and before any reader commits them. It need not hold the executor meanwhile.
func (s *Stream) ExternalBatch() (batch kernel.Batch, refs RingRefs, due bool) {
	own := s.stage
	if !own.due() {
		return batch, nil, false
	}
	j := own.begin()
	if own.finish(j, 0); s.executor.Err() != nil {
		return batch, nil, false
	}
	for _, stream := range slices.Concat(own.reads(), own.stores) {
		refs = append(refs, stream.ring.share())
	}
	return own.batch(j.Job), refs.Retain(), true
}

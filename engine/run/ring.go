package run

import (
	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// A ring's origin is a multiple of this, so that every element is aligned whatever its type.
const ringAlignment = 256

// ring holds the recent bytes of a stream on the device. It does not wrap: when a write would pass its end, the
// bytes still in use slide to its start, or into a larger ring. So kernels, libraries and copies all see a plain
// array, and a writer never waits. The counts that blocks may publish bound its size.
type ring struct {
	heap     *heap
	addr     device.Addr
	capacity int64
	// held are the stream's bytes that have been written and not dropped. The first lies at addr.
	held kernel.Span
	// ref is set once RingRefs share the memory, and spare is the last such memory that the ring has moved out of.
	ref, spare *ringRef
}

// at returns the address of a byte of the stream.
func (r *ring) at(index int64) device.Addr { return r.addr.Plus(index - r.held.Lo) }

func (r *ring) fits(end int64) bool { return end-r.held.Lo <= r.capacity }

// open starts an empty ring at a byte of its stream.
func (r *ring) open(index int64) {
	origin := index / ringAlignment * ringAlignment
	r.held = kernel.Span{Lo: origin, Hi: origin}
	r.slide(origin, index+1)
	r.held.Hi = index
}

// slide makes room for the bytes before end, and drops those before keep.
func (r *ring) slide(keep, end int64) {
	keep = max(min(keep, r.held.Hi), r.held.Lo)
	origin := keep / ringAlignment * ringAlignment
	from, live := r.at(origin), r.held.Hi-origin
	if keep == r.held.Hi {
		live = 0 // a ring that has been read to its end costs no copy
	}
	needed := end - origin
	// In a ring of twice what is needed, the live bytes lie clear of their destination.
	if 2*needed <= r.capacity && !r.ref.shared() {
		r.heap.queue.Copy(r.addr, from, live)
		r.heap.poison(r.addr.Plus(live), r.capacity-live)
	} else if !r.move(from, live, needed) {
		return
	}
	r.held.Lo = origin
}

// move copies the live bytes to the start of other memory, with room to spare for the needed ones, and reports whether it found any.
// Shared memory becomes the spare, so that a ring which is always shared alternates between two allocations.
func (r *ring) move(from device.Addr, live, needed int64) bool {
	var addr device.Addr
	var capacity int64
	next := r.spare
	if next != nil && !next.shared() && next.capacity >= 2*needed {
		addr, capacity, r.spare = next.addr, next.capacity, nil
		r.heap.poison(addr, capacity)
	} else if addr, capacity = r.heap.alloc(max(3*needed, 64<<10)); capacity > 0 {
		next = nil
	} else {
		return false
	}
	r.heap.queue.Copy(addr, from, live)
	if r.ref == nil {
		r.heap.free(r.addr)
	} else {
		r.dropSpare()
		r.spare = r.ref
	}
	r.addr, r.capacity, r.ref = addr, capacity, next
	return true
}

func (r *ring) dropSpare() {
	if r.spare.shared() {
		r.heap.fail(r.heap.queue.Drain())
		r.spare.release()
	} else if r.spare != nil {
		r.heap.sizes[r.spare.addr] = r.spare.capacity
		r.heap.free(r.spare.addr)
	}
}

// share returns the count of the users of the ring's present memory. While it has others, the ring moves instead of sliding.
func (r *ring) share() *ringRef {
	if r.ref == nil {
		r.ref = &ringRef{device: r.heap.device, addr: r.addr, capacity: r.capacity}
		r.ref.users.Store(1)
		delete(r.heap.sizes, r.addr)
	}
	return r.ref
}

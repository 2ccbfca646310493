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
}

// at returns the address of a byte of the stream.
func (r *ring) at(index int64) device.Addr { return r.addr.Plus(index - r.held.Lo) }

func (r *ring) fits(end int64) bool { return end-r.held.Lo <= r.capacity }

// slide makes room for the bytes before end, and drops those before keep.
func (r *ring) slide(keep, end int64) {
	keep = max(min(keep, r.held.Hi), r.held.Lo)
	origin := keep / ringAlignment * ringAlignment
	from, live := r.at(origin), r.held.Hi-origin
	if keep == r.held.Hi {
		live = 0 // a ring that has been read to its end costs no copy
	}
	// Within half the ring, the bytes cannot overlap their new place, and the slides stay rare.
	if needed := end - origin; needed <= r.capacity/2 {
		r.heap.queue.Copy(r.addr, from, live)
		r.heap.spoil(r.addr.Plus(live), r.capacity-live)
	} else {
		addr, capacity := r.heap.alloc(max(3*needed, 64<<10))
		if capacity == 0 {
			return
		}
		r.heap.queue.Copy(addr, from, live)
		r.heap.free(r.addr)
		r.addr, r.capacity = addr, capacity
	}
	r.held.Lo = origin
}

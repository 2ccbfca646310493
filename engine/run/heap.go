package run

import (
	"math/bits"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/report"
)

// Blocks up to this size are kept for reuse: giving one back to the driver waits for the device.
const largestPooled = 1 << 20

// Sizes are powers of two up to this, and multiples of it beyond.
const coarsestSize = 8 << 20

// heap is the device memory of one executor. A freed block may be handed out while queued work still uses it, so
// its next user must go through the same queue, or wait for it.
type heap struct {
	device  device.Device
	queue   device.Queue
	poisons bool
	fail    func(error)
	sizes   map[device.Addr]int64
	pool    map[int64][]device.Addr
	tables  map[string]*table
	sheet   sheet
}

func newHeap(d device.Device, queue device.Queue, poison bool, fail func(error)) *heap {
	return &heap{
		device: d, queue: queue, poisons: poison, fail: fail,
		sizes: map[device.Addr]int64{}, pool: map[int64][]device.Addr{}, tables: map[string]*table{},
	}
}

// alloc returns a block of at least so many bytes, and its size. Out of memory, it fails the executor and returns size 0.
func (h *heap) alloc(bytes int64) (addr device.Addr, size int64) {
	if size = 1 << bits.Len64(uint64(max(bytes, 256)-1)); size > coarsestSize {
		size = kernel.CeilDiv(bytes, coarsestSize) * coarsestSize
	}
	if free := h.pool[size]; len(free) > 0 {
		addr, h.pool[size] = free[len(free)-1], free[:len(free)-1]
	} else {
		var err error
		if addr, err = h.device.Alloc(size); err != nil {
			h.fail(errors.Errorf("cannot allocate %d bytes on %s: %v; free some of its memory, or choose another with GOCUDA_DEVICE",
				size, h.device.Info().Name, err))
			return 0, 0
		}
		h.sizes[addr] = size
		report.Counters.DeviceBytes.Add(size)
	}
	h.poison(addr, size)
	return addr, size
}

// poison fills memory that holds no sample with NaN, if Options.Poison is set.
func (h *heap) poison(addr device.Addr, bytes int64) {
	if h.poisons {
		h.queue.Fill(addr, 0xff, bytes)
	}
}

func (h *heap) free(addr device.Addr) {
	switch size := h.sizes[addr]; {
	case size > largestPooled:
		h.fail(h.queue.Drain())
		h.device.Free(addr)
		delete(h.sizes, addr)
		report.Counters.DeviceBytes.Add(-size)
	case size > 0:
		h.pool[size] = append(h.pool[size], addr)
	}
}

// Fit implements kernel.Memory.
func (h *heap) Fit(buffer *kernel.Buffer, bytes int64) {
	if bytes > buffer.Bytes {
		h.free(buffer.Addr)
		buffer.Addr, buffer.Bytes = h.alloc(bytes)
	}
}

// fit is Fit, and returns the buffer's address.
func (h *heap) fit(buffer *kernel.Buffer, bytes int64) device.Addr {
	h.Fit(buffer, bytes)
	return buffer.Addr
}

func (h *heap) close() {
	for addr, size := range h.sizes {
		h.device.Free(addr)
		report.Counters.DeviceBytes.Add(-size)
	}
	clear(h.sizes)
}

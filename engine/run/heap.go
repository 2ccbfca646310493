package run

import (
	"math/bits"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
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
}

// table is constant data, held once however many epochs use it.
type table struct {
	content string
	addr    device.Addr
	users   int
}

func newHeap(d device.Device, queue device.Queue, poison bool, fail func(error)) *heap {
	return &heap{d, queue, poison, fail, map[device.Addr]int64{}, map[int64][]device.Addr{}, map[string]*table{}}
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

// scratchBuffer is reusable memory that grows on demand.
type scratchBuffer struct {
	addr  device.Addr
	bytes int64
}

// fit grows a buffer to at least so many bytes, and returns its address. Its content may be lost.
func (h *heap) fit(buffer *scratchBuffer, bytes int64) device.Addr {
	if bytes > buffer.bytes {
		h.free(buffer.addr)
		buffer.addr, buffer.bytes = h.alloc(bytes)
	}
	return buffer.addr
}

// record returns a form's parameters as its kernel reads them, and the tables that are held for them.
func (h *heap) record(from int64, form *kernel.Form) (record []byte, tables []*table) {
	record = plan.Record(from, form.Fields, func(data []byte) device.Addr {
		tables = append(tables, h.hold(data))
		return tables[len(tables)-1].addr
	})
	return record, tables
}

// hold returns a table of the data, which it uploads unless the device has it. The caller must release it.
func (h *heap) hold(data []byte) *table {
	t := h.tables[string(data)]
	if t == nil {
		addr, size := h.alloc(int64(len(data)))
		if size > 0 {
			h.queue.Upload(addr, data)
		}
		t = &table{content: string(data), addr: addr}
		h.tables[t.content] = t
	}
	t.users++
	return t
}

func (h *heap) release(t *table) {
	if t.users--; t.users == 0 {
		delete(h.tables, t.content)
		h.free(t.addr)
	}
}

func (h *heap) close() {
	for addr, size := range h.sizes {
		h.device.Free(addr)
		report.Counters.DeviceBytes.Add(-size)
	}
	clear(h.sizes)
}

package opencl

// #include "api.h"
import "C"

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device"
)

const (
	smallestHeap = 1 << 20
	// Blocks start at multiples of this. None starts at 0, which stands for no address.
	alignment = 256
)

func aligned[T int | int64](bytes T) T { return (bytes + alignment - 1) / alignment * alignment }

// heap is all the memory that kernels see. OpenCL 1.2 has no device addresses, so it is one buffer, and an address is
// an offset into that. It starts small and moves into a larger buffer when it is full, so a flowgraph takes about
// what it needs.
type heap struct {
	// The lock is held for reading while work is queued on the buffer, and for writing to change anything here.
	sync.RWMutex
	gpu    *gpu
	buffer handle
	size   int64
	// blocks are those in use, in order.
	blocks []block
	// queues are all that may hold work on the buffer. The first is the heap's own.
	queues []handle
}

type block struct{ from, to int64 }

func (h *heap) newQueue() (handle, error) {
	var status C.int
	commands := C.CreateCommandQueue(h.gpu.context, h.gpu.id, 0, &status)
	if status == 0 {
		h.Lock()
		defer h.Unlock()
		h.queues = append(h.queues, commands)
	}
	return commands, check("making a queue", status)
}

func (h *heap) closeQueue(commands handle) {
	h.Lock()
	defer h.Unlock()
	h.queues = slices.DeleteFunc(h.queues, func(other handle) bool { return other == commands })
	C.ReleaseCommandQueue(commands)
}

// alloc takes the first gap that is large enough.
func (h *heap) alloc(bytes int64) (device.Addr, error) {
	h.Lock()
	defer h.Unlock()
	bytes = aligned(max(bytes, 1))
	i, at := 0, int64(alignment)
	for ; i < len(h.blocks) && h.blocks[i].from-at < bytes; i++ {
		at = h.blocks[i].to
	}
	switch needed, most := at+bytes, h.gpu.memory; {
	case needed > most:
		return 0, errors.Errorf("the driver allows %d MiB in one buffer, which holds all streams", most>>20)
	// Grow with half to spare, or failing that to the exact size.
	case needed > h.size && h.move(min(needed+needed/2, most)) != nil:
		if err := h.move(needed); err != nil {
			return 0, err
		}
	}
	h.blocks = slices.Insert(h.blocks, i, block{at, at + bytes})
	return device.Addr(at), nil
}

func (h *heap) free(addr device.Addr) {
	h.Lock()
	defer h.Unlock()
	h.blocks = slices.DeleteFunc(h.blocks, func(b block) bool { return b.from == int64(addr) })
	if len(h.blocks) == 0 && h.size > smallestHeap {
		_ = h.move(smallestHeap) // if that fails, the large buffer stays
	}
}

// move waits for every queue, and puts the blocks in a buffer of another size. If it fails, nothing has changed.
func (h *heap) move(size int64) error {
	buffer, err := h.gpu.newBuffer(0, size, nil)
	if err != nil {
		return err
	}
	for _, commands := range h.queues {
		C.Finish(commands) // that queue reports a failure itself
	}
	// Drivers commit memory at its first use, and only then say that there is none.
	own, zero := h.queues[0], byte(0)
	var status C.int
	var done handle
	if len(h.blocks) > 0 {
		status = C.EnqueueCopyBuffer(own, h.buffer, buffer, 0, 0, C.size_t(h.blocks[len(h.blocks)-1].to), 0, nil, &done)
	} else {
		status = C.EnqueueFillBuffer(own, buffer, unsafe.Pointer(&zero), 1, 0, alignment, 0, nil, &done)
	}
	if status == 0 {
		status = C.WaitForEvents(1, &done)
		C.ReleaseEvent(done)
	}
	if status == 0 {
		h.buffer, buffer, h.size = buffer, h.buffer, size
	}
	if buffer != 0 {
		C.ReleaseMemObject(buffer)
	}
	return check("allocating", status)
}

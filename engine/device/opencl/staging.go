package opencl

// #include "api.h"
import "C"

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	stagingBytes = 4 << 20
	// A copy goes in pieces, so that the host copies one while the device takes another.
	pieceBytes = 512 << 10
	// mostTransfers bounds the driver's events that a queue holds.
	mostTransfers = 256
)

// staging is a ring of host memory that the driver allocated, and so can reach without the CPU. Every copy to or from
// the device passes through it, and none holds the caller's memory.
type staging struct {
	buffer handle
	memory []byte
	// head counts the bytes handed out. The transfers hold the latest of them, oldest first.
	head      int64
	transfers []*transfer
	last      *transfer
}

// transfer is a copy between the ring and the device that has been queued.
type transfer struct {
	from   int64
	staged []byte
	// dst is where a download goes on to.
	dst    []byte
	event  handle
	before *transfer

	once sync.Once
	done atomic.Bool
	err  error
}

// finish waits for the transfer and all before it, and delivers their downloads. Any goroutine may call it. Only one
// at a time waits in the driver, which may spin.
func (t *transfer) finish() error {
	if t == nil {
		return nil
	}
	t.once.Do(func() {
		event := t.event
		if t.err = cmp.Or(t.before.finish(), check("waiting for the device", C.WaitForEvents(1, &event))); t.err == nil {
			copy(t.dst, t.staged)
		}
		C.ReleaseEvent(event)
		t.before = nil
		t.done.Store(true)
	})
	return t.err
}

func (s *staging) open(g *gpu, commands handle) (err error) {
	if s.buffer, err = g.newBuffer(C.MEM_ALLOC_HOST_PTR, stagingBytes); err != nil {
		return err
	}
	var status C.int
	memory := C.EnqueueMapBuffer(commands, s.buffer, 1, C.MAP_READ_WRITE, 0, stagingBytes, 0, nil, nil, &status)
	if status != 0 {
		C.ReleaseMemObject(s.buffer)
		return check("mapping host memory", status)
	}
	s.memory = unsafe.Slice((*byte)(memory), stagingBytes)
	return nil
}

func (s *staging) close(commands handle) {
	C.EnqueueUnmapMemObject(commands, s.buffer, start(s.memory), 0, nil, nil)
	C.Finish(commands)
	C.ReleaseMemObject(s.buffer)
}

// take returns a transfer with room for a piece. It waits for older ones if it must.
func (s *staging) take(bytes int) *transfer {
	size := int64(bytes+alignment-1) / alignment * alignment
	// An idle ring starts over, which keeps it in the processor's cache.
	if s.last == nil || s.last.done.Load() {
		s.head, s.transfers = 0, nil
	}
	if left := stagingBytes - s.head%stagingBytes; left < size {
		s.head += left
	}
	for len(s.transfers) >= mostTransfers || len(s.transfers) > 0 && s.head+size-s.transfers[0].from > stagingBytes {
		_ = s.transfers[0].finish() // every later transfer reports a failure too
		s.transfers = s.transfers[1:]
	}
	t := &transfer{from: s.head, staged: s.memory[s.head%stagingBytes:][:bytes], before: s.last}
	s.head += size
	return t
}

// add notes that the transfer last taken has been queued.
func (s *staging) add(t *transfer, event handle) {
	t.event, s.last, s.transfers = event, t, append(s.transfers, t)
}

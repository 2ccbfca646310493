package opencl

// #include "api.h"
import "C"

import "unsafe"

// halfBytes is half of a queue's staging memory. The host fills one half while the device takes the other.
const halfBytes = 512 << 10

// staging is host memory that the driver allocated. Small uploads from memory that is not pinned pass through it,
// so that they neither wait for the queue nor hold the caller's memory.
type staging struct {
	buffer handle
	memory []byte
	// half is the one being filled, and used its bytes that are taken.
	half, used int
	// otherFree fires once the device has copied all of the other half.
	otherFree event
}

func (s *staging) open(g *gpu, commands handle) (err error) {
	if s.buffer, err = g.newBuffer(C.MEM_ALLOC_HOST_PTR, 2*halfBytes, nil); err != nil {
		return err
	}
	var status C.int
	memory := C.EnqueueMapBuffer(commands, s.buffer, 1, C.MAP_READ_WRITE, 0, 2*halfBytes, 0, nil, nil, &status)
	if status != 0 {
		C.ReleaseMemObject(s.buffer)
		return check("mapping host memory", status)
	}
	s.memory = unsafe.Slice((*byte)(memory), 2*halfBytes)
	return nil
}

func (s *staging) close(commands handle) {
	s.otherFree.Close()
	C.EnqueueUnmapMemObject(commands, s.buffer, start(s.memory), 0, nil, nil)
	C.Finish(commands)
	C.ReleaseMemObject(s.buffer)
}

// toStaging returns a copy of src, of at most halfBytes, in the staging memory. The caller must queue its upload next.
func (q *queue) toStaging(src []byte) []byte {
	s, bytes := &q.staging, len(src)
	if s.used+bytes > halfBytes {
		q.fail(s.otherFree.Wait())
		q.Mark(&s.otherFree)
		s.half, s.used = 1-s.half, 0
	}
	staged := s.memory[s.half*halfBytes+s.used:][:bytes]
	s.used += aligned(bytes)
	if q.err == nil {
		copy(staged, src)
	}
	return staged
}

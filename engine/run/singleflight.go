package run

import (
	"math"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// SingleFlight is work that any one of several threads does for all of them. The others sleep on a futex, which wakes
// them all at once. Go's own locks would wake them one by one, since each is bound to a thread of GNU Radio's.
type SingleFlight struct {
	// count is odd while a call runs.
	count   atomic.Uint32
	waiting atomic.Int32
}

// Do runs the call and returns true, unless another is running. It then waits for that one, though it may return sooner.
func (f *SingleFlight) Do(call func()) (ran bool) {
	seen := f.count.Load()
	if seen%2 == 1 {
		f.waiting.Add(1)
		f.futex(futexWait, seen)
		f.waiting.Add(-1)
		return false
	}
	if !f.count.CompareAndSwap(seen, seen+1) {
		return false
	}
	defer func() {
		if f.count.Add(1); f.waiting.Load() > 0 {
			f.futex(futexWake, math.MaxInt32)
		}
	}()
	call()
	return true
}

// Linux's FUTEX_WAIT_PRIVATE and FUTEX_WAKE_PRIVATE.
const futexWait, futexWake = 128, 129

func (f *SingleFlight) futex(operation uintptr, value uint32) {
	_, _, _ = syscall.Syscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&f.count)), operation, uintptr(value), 0, 0, 0)
}

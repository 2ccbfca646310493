package run

import (
	"math"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// SingleFlight is work that any of several threads may do for all of them. Those that wait for it sleep in the kernel, which
// wakes them all at once. Go would wake them one after another, since each is bound to a thread of the scheduler's.
type SingleFlight struct {
	// count is odd while the turn is taken.
	count   atomic.Uint32
	waiting atomic.Int32
}

// Do runs a call and reports so. Otherwise it waits for the one that is running, though it may return sooner.
func (t *SingleFlight) Do(call func()) (ran bool) {
	seen := t.count.Load()
	if seen%2 == 1 {
		t.waiting.Add(1)
		t.futex(futexWait, seen)
		t.waiting.Add(-1)
		return false
	}
	if !t.count.CompareAndSwap(seen, seen+1) {
		return false
	}
	defer func() {
		if t.count.Add(1); t.waiting.Load() > 0 {
			t.futex(futexWake, math.MaxInt32)
		}
	}()
	call()
	return true
}

// Within one process, these sleep if a word has some value, and wake so many who sleep on it.
const futexWait, futexWake = 128, 129

func (t *SingleFlight) futex(operation uintptr, value uint32) {
	_, _, _ = syscall.Syscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&t.count)), operation, uintptr(value), 0, 0, 0)
}

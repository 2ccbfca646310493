package run

import "sync/atomic"

// Turn is work that any of several threads may do for all of them. Unlike those that queue for a lock, all who wait
// for it wake at once.
type Turn struct{ taken atomic.Pointer[chan struct{}] }

// Take runs a call, or else waits for the one that is running. It reports which.
func (t *Turn) Take(call func()) (ran bool) {
	mine := make(chan struct{})
	if !t.taken.CompareAndSwap(nil, &mine) {
		if theirs := t.taken.Load(); theirs != nil {
			<-*theirs
		}
		return false
	}
	defer close(mine)
	defer t.taken.Store(nil)
	call()
	return true
}

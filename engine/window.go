package engine

import "time"

const (
	// horizon is how far an island may run ahead of a slow sink.
	horizon = 20 * time.Millisecond
	// stockBufferBytes is the size of GNU Radio's default buffer.
	stockBufferBytes = 64 << 10
)

// window bounds the items that may wait on an output. Buffers are large so that a fast stream gets large launches.
// Filling them behind a slow sink would delay every control by seconds, so the bound follows the readers' rate.
type window struct {
	// floor is the least size. With less slack than stock has, a flowgraph whose branches meet again can deadlock.
	floor int64
	// share is the island's depth: its outputs divide the horizon among them.
	share int64
	size  int64
	taken int64 // by the slowest reader, in all

	since      time.Time
	takenSince int64 // at that time
	recently   int64 // items in a horizon, at the rate before that time
}

// observe notes how many items the slowest reader has taken by now.
func (w *window) observe(now time.Time, taken int64) {
	w.taken = taken
	if elapsed := now.Sub(w.since); elapsed >= horizon {
		w.recently = int64(float64(taken-w.takenSince) * float64(horizon) / float64(elapsed))
		w.since, w.takenSince = now, taken
	}
	w.size = max(w.floor, max(w.recently, taken-w.takenSince)/w.share)
}

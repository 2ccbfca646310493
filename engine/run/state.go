package run

import (
	"slices"

	"gocuda/engine/device"
)

// state is what one job of a loop hands to the next. Its groups run at once, so a job reads one copy and writes another.
type state struct {
	bytes     int64
	now, next device.Addr
	scratch   scratchBuffer
	// A feedback loop has these instead, on the host.
	carried     []float32
	speculation speculation
}

// fitState makes the stream's state suit the epoch that is about to run.
func (s *Stream) fitState(e *epoch) {
	loop, heap, st := e.form.Tiling, s.executor.heap, &s.state
	heap.fit(&st.scratch, loop.Scratch)
	if loop.State != st.bytes {
		heap.free(st.now)
		heap.free(st.next)
		st.now, _ = heap.alloc(loop.State)
		st.next, _ = heap.alloc(loop.State)
		st.bytes, e.resetState = loop.State, true
	}
	if e.resetState && s.executor.Err() == nil {
		s.executor.queue.Fill(st.now, 0, st.bytes)
	}
	e.resetState = false
}

func (s *Stream) feedsBack() bool {
	loop := s.latest().form.Tiling
	return loop != nil && loop.Feedback != nil
}

func (s *Stream) stateful() bool {
	loop := s.latest().form.Tiling
	return loop != nil && loop.State > 0
}

// Save returns the op's state after the elements that have been launched, or nil if it has none. If a later epoch will
// clear it, that is zeros.
func (s *Stream) Save() []byte {
	m := s.executor
	if s.feedsBack() {
		return slices.Clone(bytesOf(s.carried()))
	}
	if !s.stateful() {
		return nil
	}
	saved := make([]byte, s.latest().form.Tiling.State)
	if int64(len(saved)) == s.state.bytes && !slices.ContainsFunc(s.epochs, func(e *epoch) bool { return e.resetState }) {
		m.queue.Download(saved, s.state.now)
	}
	if m.Err() != nil {
		return nil
	}
	return saved
}

// Restore starts the op from a state that Save returned, if that is of the right size.
func (s *Stream) Restore(saved []byte) {
	if s.feedsBack() {
		copy(bytesOf(s.carried()), saved)
	}
	if !s.stateful() {
		return
	}
	if s.fitState(s.latest()); s.executor.Err() == nil && int64(len(saved)) == s.state.bytes {
		s.executor.queue.Upload(s.state.now, saved)
	}
}

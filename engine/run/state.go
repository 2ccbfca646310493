package run

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// state is what one job of a tiled op hands to the next. Its groups run at once, so a job reads one copy and writes another.
type state struct {
	bytes     int64
	now, next device.Addr
	scratch   kernel.Buffer
	mail      kernel.Buffer
	// A feedback loop keeps its state on the host instead.
	loop        []float32
	speculation speculation
}

// fitState resizes or clears the stream's state, as the epoch that is about to run requires.
func (s *Stream) fitState(e *epoch) {
	tiling, heap, st := e.form.Tiling, s.executor.heap, &s.state
	heap.fit(&st.scratch, tiling.Scratch)
	if tiling.State != st.bytes {
		heap.free(st.now)
		heap.free(st.next)
		st.now, _ = heap.alloc(tiling.State)
		st.next, _ = heap.alloc(tiling.State)
		st.bytes, e.resetState = tiling.State, true
	}
	if e.resetState && s.executor.Err() == nil {
		s.executor.queue.Fill(st.now, 0, st.bytes)
	}
	e.resetState = false
}

// scratchFor returns the scratch memory of a job, or its mailboxes.
func (s *Stream) scratchFor(tiling *kernel.Tiling, outputs int64) device.Addr {
	if tiling.Mailbox == 0 {
		return s.state.scratch.Addr
	}
	ex, mail := s.executor, &s.state.mail
	if bytes := tiling.MailBytes(outputs); bytes > mail.Bytes {
		if ex.heap.Fit(mail, bytes); ex.Err() == nil {
			ex.queue.Fill(mail.Addr, 0, mail.Bytes)
		}
	}
	return mail.Addr
}

// loopState returns the state of a feedback loop, at the size that its next step has.
func (s *Stream) loopState() []float32 {
	launched := s.Bytes() / s.op.Out.Size
	st, words := &s.state, len(s.epochs[s.epochs.at(launched)].form.Tiling.Feedback.Words)
	if st.speculation.backoff == 0 {
		st.speculation = newSpeculation(words == 1 && s.executor.info.Wide)
	}
	if len(st.loop) != words {
		st.loop = append(st.loop, make([]float32, words)...)[:words]
	}
	return st.loop
}

// Stateful reports whether the op has a state to save.
func (s *Stream) Stateful() bool {
	tiling := s.latest().form.Tiling
	return tiling != nil && (tiling.State > 0 || tiling.Feedback != nil)
}

// Save returns the state of a Settled op, or nil if it has none. If a later epoch will clear it, that is zeros.
func (s *Stream) Save() []byte {
	ex, tiling := s.executor, s.latest().form.Tiling
	if tiling != nil && tiling.Feedback != nil {
		return slices.Clone(bytesOf(s.loopState()))
	}
	if tiling == nil || tiling.State == 0 {
		return nil
	}
	saved := make([]byte, tiling.State)
	if int64(len(saved)) == s.state.bytes && !slices.ContainsFunc(s.epochs, func(e *epoch) bool { return e.resetState }) {
		ex.queue.Download(saved, s.state.now)
	}
	if ex.Err() != nil {
		return nil
	}
	return saved
}

// Restore starts the op from a state that Save returned, if that is of the right size.
func (s *Stream) Restore(saved []byte) {
	tiling := s.latest().form.Tiling
	if tiling != nil && tiling.Feedback != nil {
		copy(bytesOf(s.loopState()), saved)
	}
	if tiling == nil || tiling.State == 0 {
		return
	}
	if s.fitState(s.latest()); s.executor.Err() == nil && int64(len(saved)) == s.state.bytes {
		s.executor.queue.Upload(s.state.now, saved)
	}
}

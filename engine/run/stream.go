package run

import (
	"math"
	"slices"
	"sync/atomic"

	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// Stream is an op while it runs.
type Stream struct {
	op       *plan.Op
	executor *Executor
	inputs   []*Stream
	epochs   epochs
	// committed is how many elements have their parameters fixed and their inputs on the way.
	committed int64
	state     state
	// holds are the indices given to Hold for each input, or MaxInt64.
	holds []int64
	// histories lie before the start of each input.
	histories []plan.History
	// stage computes the op, and program is that stage's if the op is its anchor.
	stage   *stage
	program atomic.Pointer[program]

	// A stream is stored if it is uploaded, or has a writer.
	writer  *stage
	ring    ring
	readers []reader
	// taken is how many bytes the host has asked for, if it reads any, and arrived how many it has got.
	taken, arrived int64

	// marks are those of a sparse stream that no job has taken, in order.
	marks []*Mark

	made, fetched *report.Meter
}

func newStream(ex *Executor, op *plan.Op) *Stream {
	s := &Stream{op: op, executor: ex, ring: ring{heap: ex.heap}, taken: math.MaxInt64, made: &report.Meter{}, fetched: &report.Meter{}}
	for _, edge := range op.In {
		s.inputs, s.holds = append(s.inputs, ex.streams[edge.From]), append(s.holds, math.MaxInt64)
	}
	if s.histories = make([]plan.History, len(op.In)); op.Exported {
		s.taken = 0
	}
	if op.Form != nil {
		s.StartEpoch(op.Form, false)
	}
	return s
}

func (s *Stream) latest() *epoch { return s.epochs.latest() }

// Commit fixes the parameters of the elements before an index, and lets Advance compute them. The ops that feed this
// one from inside its block are committed too; those of other blocks must have been already.
func (s *Stream) Commit(elements int64) {
	if elements <= s.committed {
		return
	}
	s.committed = elements
	for port, input := range s.inputs {
		if input.op.Owner == s.op.Owner {
			needed := s.latest().form.Footprint(port, kernel.Span{Lo: elements - 1, Hi: elements}).Hi
			input.Commit(kernel.CeilDiv(needed*s.op.In[port].Type.Size, input.op.Out.Size))
		}
	}
}

// Hold keeps an input's elements from an index on, though they are in no footprint yet, since a later form may start there.
func (s *Stream) Hold(port int, index int64) {
	s.holds[port] = index
	s.touch()
}

// StartEpoch gives the op a form for the elements that are not yet committed. With resetState, its state is zeroed there.
func (s *Stream) StartEpoch(form *kernel.Form, resetState bool) {
	e := &epoch{from: s.committed, form: form, resetState: resetState}
	e.record, e.tables = s.executor.heap.record(e.from, form)
	if last := len(s.epochs) - 1; last >= 0 && (s.latest().from == e.from || s.op.Bypassed) {
		e.resetState = e.resetState || s.latest().resetState
		s.drop(last, last+1)
	}
	s.epochs = append(s.epochs, e)
	s.touch()
}

func (s *Stream) drop(first, end int) {
	for _, e := range s.epochs[first:end] {
		for _, t := range e.tables {
			s.executor.heap.release(t)
		}
	}
	s.epochs = slices.Delete(s.epochs, first, end)
}

// footprint is that of the op's epochs. With retain, it also adds what is held.
func (s *Stream) footprint(port int, out kernel.Span, retain bool) kernel.Span {
	in := s.epochs.footprint(port, out, retain)
	if hold := s.holds[port]; retain && hold != math.MaxInt64 {
		in = in.Union(kernel.Span{Lo: hold - s.latest().form.Retain, Hi: hold + 1})
	}
	return in
}

// reserve makes room in the ring for the bytes before end.
func (s *Stream) reserve(end int64) {
	if s.ring.fits(end) {
		return
	}
	keep := s.taken
	for _, reader := range s.readers {
		keep = min(keep, reader.oldestByte())
	}
	s.ring.slide(keep, end)
}

// Bytes returns how much of a stored stream is there for work that is started now.
func (s *Stream) Bytes() int64 { return s.ring.held.Hi }

// Launched reports whether all that is committed of a stored stream has been launched. It is true of any other stream.
func (s *Stream) Launched() bool { return s.writer == nil || s.writer.done >= s.writer.root.committed }

// Computed reports whether Bytes has reached what is committed.
func (s *Stream) Computed() bool { return s.writer == nil || s.writer.settled() }

// Settled reports whether the stage that computes the op has nothing to do, so that its state can be read.
func (s *Stream) Settled() bool { return s.stage == nil || s.stage.settled() }

// touch has the next Advance look for what the op's stage no longer needs.
func (s *Stream) touch() {
	if s.stage != nil {
		s.stage.touch()
	}
}

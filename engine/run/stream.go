package run

import (
	"math"
	"slices"
	"sort"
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
	// epochs are sorted by index. The last holds from its index on.
	epochs []*epoch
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

	// A stream that is uploaded, or is the root of a stage, is stored.
	stored  bool
	ring    ring
	readers []*stage
	// taken is how many bytes the host has read, if it reads any.
	taken      int64
	prefetched prefetched

	made, fetched *report.Meter
}

// epoch is an op's form from an index on.
type epoch struct {
	from   int64
	form   *kernel.Form
	record []byte
	tables []*table
	// resetState asks for the state to be cleared before the epoch's first element.
	resetState bool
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

func (s *Stream) latest() *epoch { return s.epochs[len(s.epochs)-1] }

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
func (s *Stream) Hold(port int, index int64) { s.holds[port] = index }

// Stored reports whether the stream is the root of a stage.
func (s *Stream) Stored() bool { return s.stored }

// StartEpoch gives the op a form for the elements that are not yet committed. With resetState, its state is zeroed there.
func (s *Stream) StartEpoch(form *kernel.Form, resetState bool) {
	e := &epoch{from: s.committed, form: form, resetState: resetState}
	e.record, e.tables = s.executor.heap.record(e.from, form)
	if last := len(s.epochs) - 1; last >= 0 && s.latest().from == e.from {
		e.resetState = e.resetState || s.latest().resetState
		s.drop(last, last+1)
	}
	s.epochs = append(s.epochs, e)
}

func (s *Stream) drop(first, end int) {
	for _, e := range s.epochs[first:end] {
		for _, t := range e.tables {
			s.executor.heap.release(t)
		}
	}
	s.epochs = slices.Delete(s.epochs, first, end)
}

// epochAt returns the position of the epoch that holds at an index, or of the oldest that is left.
func (s *Stream) epochAt(index int64) int {
	return max(sort.Search(len(s.epochs), func(i int) bool { return s.epochs[i].from > index })-1, 0)
}

// epochsOf returns the epochs in force somewhere in a span. There is at least one.
func (s *Stream) epochsOf(span kernel.Span) []*epoch {
	return s.epochs[s.epochAt(span.Lo) : s.epochAt(max(span.Lo, span.Hi-1))+1]
}

// footprint is Form.Footprint across epochs. With retain, it adds the elements that later forms may ask for.
func (s *Stream) footprint(port int, out kernel.Span, retain bool) (in kernel.Span) {
	for i := s.epochAt(out.Lo); i < len(s.epochs) && s.epochs[i].from < out.Hi; i++ {
		e, part := s.epochs[i], out
		part.Lo = max(part.Lo, e.from)
		if i+1 < len(s.epochs) {
			part.Hi = min(part.Hi, s.epochs[i+1].from)
		}
		span := e.form.Footprint(port, part)
		if retain && !span.Empty() {
			span.Lo -= e.form.Retain
		}
		in = in.Union(span)
	}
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
		keep = min(keep, reader.oldestByte(s))
	}
	s.ring.slide(keep, end)
}

// Bytes returns how much of a stored stream has been launched.
func (s *Stream) Bytes() int64 { return s.ring.held.Hi }

// ReadBack returns an exported stream's bytes since the last call. They count as events, not as samples downloaded.
func (s *Stream) ReadBack() []byte {
	fresh := make([]byte, s.Bytes()-s.taken)
	if len(fresh) > 0 {
		s.fetch(fresh)
	}
	report.Counters.BytesFound.Add(s.Discard())
	return fresh
}

// Discard skips an exported stream's bytes that have been launched and not read, and returns their number.
func (s *Stream) Discard() (bytes int64) {
	bytes, s.taken = s.Bytes()-s.taken, s.Bytes()
	return bytes
}

// Computed reports whether the next bytes for the host have been launched.
func (s *Stream) Computed(bytes int) bool { return s.taken+int64(bytes) <= s.ring.held.Hi }

// Download queues a copy of the stream's next bytes to the host. They must be Computed, and not prefetched.
func (s *Stream) Download(host []byte) {
	if s.executor.Err() == nil && len(host) > 0 {
		s.fetch(host)
		s.taken += int64(len(host))
		report.Counters.BytesDown.Add(int64(len(host)))
	}
}

func (s *Stream) fetch(host []byte) {
	ex := s.executor
	s.fetched.Add(int64(len(host)), ex.timed(ex.queue, func() { ex.queue.Download(host, s.ring.at(s.taken)) }))
}

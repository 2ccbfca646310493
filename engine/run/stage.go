package run

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// stage is a planned stage while it runs.
type stage struct {
	*plan.Stage
	executor     *Executor
	root, anchor *Stream
	// stores are the streams that the stage writes: its root, or its Ways.
	stores []*Stream
	// streams are the stage's Reads and then its Ops; inputs gives each op's inputs as positions there.
	streams []*Stream
	inputs  [][]int
	// done is how many of the root's elements have been launched.
	done int64
	// busy means that a task has the stage's last job. It then reads the stage's form, program and buffers.
	busy bool
	// waiting is the last job that had to wait for its inputs, and waitsFor its bytes of each.
	waiting  kernel.Span
	waitsFor []kernel.Span
	// touched means that the stage may have come to need less than it holds.
	touched bool
	// oldest has the first byte of each of its Reads that the stage may still need. It is empty until asked for, and after
	// a touch. A Commit needs none, since it adds only to the far end of what is needed.
	oldest []int64
	// team is set if the stage is a member of a joint. Then sharedReads are the member's Reads, as positions in the stage's.
	team        *team
	sharedReads []int
	// external means that the executor's caller runs the jobs.
	external bool
	// These are of the launches in which the stage was the first sibling.
	cost      cost
	loopCosts loopCosts
	// These buffers hold the results of spans and nextJob, which are valid until the next call.
	spanned   []kernel.Span
	rings     []device.Addr
	histories []plan.History
	records   [][][]byte

	// form is the tiled form or the Call of the next job, and program is compiled for it.
	form *kernel.Form
	*program
}

func newStage(ex *Executor, p *program) *stage {
	planned := p.stage
	s := &stage{Stage: planned, executor: ex, root: ex.streams[planned.Root()], anchor: ex.streams[planned.Anchor], team: ex.teamOf(planned)}
	for _, way := range planned.Ways {
		s.stores = append(s.stores, ex.streams[way])
	}
	if s.stores == nil {
		s.stores = []*Stream{s.root}
	}
	for _, store := range s.stores {
		store.writer = s
	}
	ops := slices.Concat(planned.Reads, planned.Ops)
	for _, op := range ops {
		s.streams = append(s.streams, ex.streams[op])
	}
	s.spanned, s.rings, s.records = make([]kernel.Span, len(ops)), make([]device.Addr, len(s.Reads)), make([][][]byte, len(s.Ops))
	for i, read := range s.reads() {
		if slices.Index(s.streams, read) == i {
			read.readers = append(read.readers, reader{s, i})
		}
	}
	if s.team != nil {
		for _, read := range s.Root().Member.Reads {
			s.sharedReads = append(s.sharedReads, slices.Index(s.Reads, read))
		}
	}
	for _, op := range planned.Ops {
		var inputs []int
		for _, edge := range op.In {
			inputs = append(inputs, slices.Index(ops, edge.From))
		}
		s.inputs = append(s.inputs, inputs)
		ex.streams[op].stage = s
	}
	s.histories = make([]plan.History, len(s.LookingBack))
	s.adopt(p)
	return s
}

func (s *stage) reads() []*Stream { return s.streams[:len(s.Reads)] }
func (s *stage) ops() []*Stream   { return s.streams[len(s.Reads):] }

// loop returns the feedback loop that the stage is, if it is one.
func (s *stage) loop() *kernel.Feedback { return s.form.Loop() }

func (s *stage) settled() bool { return !s.busy && s.done >= s.root.committed }

// due reports whether the stage can start on what has been committed. Tasks may still be computing its inputs.
func (s *stage) due() bool {
	if s.busy || s.done >= s.root.committed || s.team != nil && s.team.busy {
		return false
	}
	if !slices.ContainsFunc(s.reads(), func(read *Stream) bool { return !read.Computed() }) {
		return true
	}
	if next := (kernel.Span{Lo: s.done, Hi: s.root.committed}); next != s.waiting {
		spans, _ := s.spans(&plan.Job{Span: next}, false)
		s.waiting, s.waitsFor = next, append(s.waitsFor[:0], spans[:len(s.Reads)]...)
	}
	for i, read := range s.reads() {
		if s.waitsFor[i].Hi > read.Bytes() && !read.Computed() {
			return false
		}
	}
	return true
}

func (s *stage) fail(err error) {
	s.executor.fail(errors.Wrapf(err, "in the stage that ends in %s", s.Root().Owner))
}

// prepare switches to the anchor's form for the next job. The setter has compiled it already.
func (s *stage) prepare() {
	if s.anchor == nil {
		return
	}
	form := s.anchor.epochs[s.anchor.epochs.at(s.done)].form
	if form != s.form && !sameCode(s.form, form) {
		p, err := s.executor.compile(s.Stage, form)
		s.fail(err)
		s.adopt(p)
	}
	s.form = form
}

// spans returns what a job needs of each of the stage's streams: bytes of those that it reads, and elements of its ops.
// It also reports whether any is read before index 0. With retain, it returns what all jobs from there on may need.
func (s *stage) spans(job *plan.Job, retain bool) (spans []kernel.Span, early bool) {
	clear(s.spanned)
	return s.spanned, s.trace(s.spanned, job, retain, func(i, port int, span kernel.Span) kernel.Span {
		return s.ops()[i].footprint(port, span, retain)
	})
}

// trace fills in spans, from the root back, given the footprint of each of the stage's ops.
func (s *stage) trace(spans []kernel.Span, job *plan.Job, retain bool, footprint func(op, port int, out kernel.Span) kernel.Span) (early bool) {
	need := func(i, port int, in kernel.Span) {
		early = early || in.Lo < 0
		if in.Lo = max(in.Lo, 0); retain {
			in.Hi = max(in.Hi, in.Lo+1)
		}
		input := s.inputs[i][port]
		if input < len(s.Reads) {
			in = in.Times(s.Ops[i].In[port].Type.Size)
		}
		spans[input] = spans[input].Union(in)
	}
	if job.Saves > 0 {
		saved := s.LookingBack[job.Saves-1]
		need(slices.Index(s.Ops, saved.Op), saved.Port, job.Span)
	} else {
		spans[len(spans)-1] = job.Span
	}
	for i := len(s.Ops) - 1; i >= 0; i-- {
		span := spans[len(s.Reads)+i]
		if retain {
			span.Hi = max(span.Lo, s.ops()[i].committed) + 1
		}
		if span.Empty() {
			continue
		}
		for port := range s.inputs[i] {
			if in := footprint(i, port, span); !in.Empty() {
				need(i, port, in)
			}
		}
	}
	return early
}

// future returns what all later jobs may need of each of the stage's streams.
func (s *stage) future() []kernel.Span {
	spans, _ := s.spans(&plan.Job{Span: kernel.Span{Lo: s.done, Hi: s.done + 1}}, true)
	return spans
}

// touch notes a change in what the stage needs.
func (s *stage) touch() { s.touched, s.oldest = true, s.oldest[:0] }

// reader is a stage, and the position of some stored stream in its Reads.
type reader struct {
	*stage
	position int
}

// oldestByte returns the first byte of the stream that the stage may still read. One trace serves all its Reads, whose
// rings tend to slide together.
func (r reader) oldestByte() int64 {
	if len(r.oldest) == 0 {
		for _, span := range r.future()[:len(r.Reads)] {
			r.oldest = append(r.oldest, span.Lo)
		}
	}
	return r.oldest[r.position]
}

// nextJob returns the next job, with room made for its output. It ends where the anchor's form changes, unless it spansEpochs.
func (s *stage) nextJob() plan.Job {
	job := s.newJob(kernel.Span{Lo: s.done, Hi: s.root.committed})
	if tiling := s.form.Tiling; tiling != nil {
		job.Span.Hi = min(job.Span.Hi, s.done+cmp.Or(tiling.MaxGroups, math.MaxInt32)*tiling.Tile)
	}
	if a := s.anchor; a != nil {
		i := a.epochs.at(s.done)
		next := i + 1
		for next < len(a.epochs) && spansEpochs(s.form, a.epochs[next].form) {
			next++
		}
		if next < len(a.epochs) {
			job.Span.Hi = min(job.Span.Hi, a.epochs[next].from)
		}
		if s.form.Tiling != nil {
			a.fitState(a.epochs[i])
			job.StateIn, job.StateOut, job.Scratch = a.state.now, a.state.next, a.scratchFor(s.form.Tiling, job.Span.Len())
		}
	}
	s.makeRoom(&job)
	s.bind(&job)
	return job
}

func (s *stage) newJob(span kernel.Span) plan.Job {
	return plan.Job{Span: span, Rings: s.rings, Histories: s.histories, Records: s.records}
}

// bind tells a job where its inputs and its parameters are.
func (s *stage) bind(job *plan.Job) {
	s.executor.heap.sendSheet()
	var spans []kernel.Span
	spans, job.Checked = s.spans(job, false)
	for i, in := range s.LookingBack {
		job.Histories[i] = s.executor.streams[in.Op].histories[in.Port]
	}
	for i, read := range s.reads() {
		if held := read.ring.held; !spans[i].Empty() && held.Union(spans[i]) != held {
			s.fail(errors.Errorf("bytes %v of its input are wanted, but %v are held; this is a bug in gocuda", spans[i], held))
		}
		job.Rings[i] = read.ring.at(0)
	}
	for i, op := range s.ops() {
		records := job.Records[i][:0]
		for _, e := range op.epochs.within(spans[len(s.Reads)+i]) {
			records = append(records, e.record)
		}
		job.Records[i], job.Checked = records, job.Checked || len(records) > 1
	}
}

// makeRoom tells a job where its outputs go.
func (s *stage) makeRoom(job *plan.Job) {
	if s.sparseRow() > 0 {
		s.root.reserve(s.root.Bytes() + s.mostPacked(job))
		job.Out = s.root.ring.at(s.root.Bytes())
		return
	}
	for _, store := range s.stores {
		store.reserve(s.storedBytes(store, job.Span.Hi))
		if job.Out = store.ring.at(0); s.Ways != nil {
			job.Ways = append(job.Ways, job.Out)
		}
	}
}

// sparseRow returns the bytes of a row if the stage's Tiling is Sparse, and otherwise 0.
func (s *stage) sparseRow() int64 {
	if s.form.Tiling == nil {
		return 0
	}
	return s.form.Tiling.Sparse * s.Root().Out.Size
}

// mostPacked bounds the bytes that a Sparse job makes.
func (s *stage) mostPacked(job *plan.Job) int64 {
	return (job.Span.Len() + s.form.Tiling.Backlog) * s.sparseRow()
}

// storedBytes returns the bytes that so many of the root's elements put in one of the stage's stores.
func (s *stage) storedBytes(store *Stream, elements int64) int64 {
	if width := store.op.Form.Part; width > 0 {
		return elements * width * store.op.Out.Size
	}
	return elements / int64(len(s.stores)) * s.Root().Out.Size
}

// spansEpochs reports whether one job can go on from a form into a later one.
func spansEpochs(form, later *kernel.Form) bool {
	if form.Tiling != nil && form.Tiling.Epochs {
		return maps.Equal(form.Defines, later.Defines)
	}
	return form.Tiling != nil && form.Tiling.Feedback != nil &&
		len(form.Tiling.Feedback.Words) == len(later.Tiling.Feedback.Words) && maps.Equal(form.Defines, later.Defines)
}

// batch returns a job as a Call sees it.
func (s *stage) batch(job plan.Job) kernel.Batch {
	b := kernel.Batch{Span: job.Span}
	for port, edge := range s.Anchor.In {
		b.In = append(b.In, job.Rings[slices.Index(s.Reads, edge.From)].Plus(s.form.Footprint(port, job.Span).Lo*edge.Type.Size))
	}
	for i, store := range s.stores {
		if job.Ways != nil {
			job.Out = job.Ways[i]
		}
		b.Out = append(b.Out, job.Out.Plus(s.storedBytes(store, job.Span.Lo)))
	}
	return b
}

// dropEpochs frees the epochs that no later job can need. They can expire without a job, where a block drops its input.
func (s *stage) dropEpochs() {
	if slices.ContainsFunc(s.ops(), func(op *Stream) bool { return len(op.epochs) > 1 }) {
		for i, needed := range s.future()[len(s.Reads):] {
			op := s.ops()[i]
			op.drop(0, op.epochs.at(needed.Lo))
		}
	}
}

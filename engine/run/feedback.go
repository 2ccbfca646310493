package run

import (
	"math"
	"slices"
	"unsafe"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// manySignals is how many serial loops it takes for a lane each to beat the CPU.
const manySignals = 8

// speculativeRun is one job of a feedback loop, cut into chunks that run at once.
type speculativeRun struct {
	*stage
	job           plan.Job
	loop          *kernel.Feedback
	chunk, warmUp int64
	// seams holds the state at the beginning of each chunk, and then that at its end.
	seams []float32
	// slopes, if the beginnings were predicted, say how each chunk's end moves with its beginning.
	slopes []float64
	// rotations, once set, are the kernel's Turn for each chunk.
	rotations []int32
}

func (a *speculativeRun) steps() int64 { return a.job.Span.Len() / a.loop.Width }
func (a *speculativeRun) chunks() int  { return int(kernel.CeilDiv(a.steps(), a.chunk)) }

func (a *speculativeRun) begin(chunk int) []float32 {
	return a.seams[2*chunk*len(a.loop.Words):][:len(a.loop.Words)]
}

func (a *speculativeRun) end(chunk int) []float32 {
	return a.seams[(2*chunk+1)*len(a.loop.Words):][:len(a.loop.Words)]
}

// span returns the outputs of some chunks.
func (a *speculativeRun) span(first, end int) kernel.Span {
	lo, size := a.job.Span.Lo, a.chunk*a.loop.Width
	return kernel.Span{Lo: lo + int64(first)*size, Hi: min(lo+int64(end)*size, a.job.Span.Hi)}
}

// cut starts every chunk from a state, which is upset for those that do not warm up from the job's start.
func (a *speculativeRun) cut(chunk, warmUp int64, state []float32) {
	a.chunk, a.warmUp = chunk, warmUp
	a.seams = make([]float32, 2*a.chunks()*len(state))
	for c := range a.chunks() {
		if copy(a.begin(c), state); warmUp > 0 && int64(c)*chunk > warmUp {
			a.loop.Perturb(a.begin(c))
		}
	}
}

// chunkTable returns what the kernel finds in its scratch memory.
func (a *speculativeRun) chunkTable() []byte {
	header := []int32{int32(a.chunk), int32(a.warmUp), int32(a.chunks()), int32(len(a.rotations))}
	if a.rotations != nil {
		return bytesOf(append(header, a.rotations...))
	}
	return slices.Concat(bytesOf(header), bytesOf(a.seams))
}

func bytesOf[T float32 | int32](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// runFeedback runs jobs of one feedback loop, each in the way that suits it now.
func (m *Executor) runFeedback(batch []*stage, jobs []plan.Job) {
	var launched, predicted, serial []*speculativeRun
	for i, s := range batch {
		a := &speculativeRun{stage: s, job: jobs[i], loop: s.form.Tiling.Feedback}
		state, t := s.root.carried(), &s.root.state.speculation
		report.Counters.LoopSteps.Add(a.steps())
		if chunk := t.chunk(a.steps()); chunk > 0 && m.info.Wide && s.unfit == "" && !a.loop.Serial {
			a.cut(chunk, t.warmUp, state)
			if launched = append(launched, a); t.warmUp == 0 {
				predicted = append(predicted, a)
			}
		} else {
			a.cut(a.steps(), 0, state)
			serial = append(serial, a)
		}
	}
	if !m.info.Wide || len(serial) >= manySignals {
		launched, serial = append(launched, serial...), nil
	}
	m.predict(predicted)
	m.launchChunks(launched)
	for _, a := range serial {
		a.runSerially(a.job, a.job.Span, a.root.carried())
		a.root.state.speculation.note(a.steps(), false, 0)
	}
	for _, a := range launched {
		redone := a.repair()
		a.root.state.speculation.note(a.steps(), a.chunks() > 1, redone)
	}
	m.launchChunks(slices.DeleteFunc(launched, func(a *speculativeRun) bool { return a.rotations == nil }))
}

// launchChunks launches the attempts, and brings back their seams unless they only turn their outputs.
func (m *Executor) launchChunks(attempts []*speculativeRun) {
	if len(attempts) == 0 {
		return
	}
	var orders []byte
	var jobs []plan.Job
	first, chunks := attempts[0], 0
	for _, a := range attempts {
		a.job.Scratch = device.Addr(len(orders))
		orders, jobs, chunks = append(orders, a.chunkTable()...), append(jobs, a.job), max(chunks, a.chunks())
	}
	scratch := m.heap.fit(&m.chunkTables, int64(len(orders)))
	if m.Err() != nil {
		return
	}
	for i := range jobs {
		jobs[i].Scratch += scratch
	}
	grid := device.Grid{Groups: chunks, Lanes: first.form.Tiling.Lanes, Jobs: len(jobs)}
	if first.rotations == nil {
		grid.Groups = int(kernel.CeilDiv(int64(chunks), int64(grid.Lanes)))
	}
	m.args = plan.Pack(m.args[:0], jobs, 1)
	m.queue.Upload(scratch, orders)
	m.queue.Launch(first.kernel.Code, grid, 1, m.args)
	m.count(1)
	if first.rotations == nil {
		m.queue.Download(orders, scratch)
		for _, a := range attempts {
			copy(bytesOf(a.seams), orders[a.job.Scratch+chunkTableHeader:])
		}
	}
}

const chunkTableHeader = 16

// predict gives each chunk the beginning that it would have if the loop were linear in its one variable. Two runs give
// each chunk's line, and the lines are followed from the job's start.
func (m *Executor) predict(attempts []*speculativeRun) {
	m.launchChunks(attempts)
	near := make([][]float32, len(attempts))
	for i, a := range attempts {
		near[i] = a.seams
		other := a.begin(0)[0] / 2
		if other == 0 {
			other = 1
		}
		a.cut(a.chunk, 0, []float32{other})
	}
	m.launchChunks(attempts)
	for i, a := range attempts {
		known := float64(near[i][0])
		apart, value := known-float64(a.begin(0)[0]), known
		for c := range a.chunks() {
			end := float64(near[i][2*c+1])
			a.slopes = append(a.slopes, (end-float64(a.end(c)[0]))/apart)
			a.begin(c)[0], value = float32(value), end+a.slopes[c]*(value-known)
		}
	}
}

// repair follows the true state through the seams, and leaves it for the next job. Where a chunk began otherwise, the
// CPU redoes ever longer stretches until one ends in agreement. It returns the steps that were redone.
func (a *speculativeRun) repair() (redone int64) {
	truth, stretch := a.root.carried(), 1
	for c := 0; c < a.chunks() && a.executor.Err() == nil; {
		angle, agrees := a.loop.Agree(truth, a.begin(c))
		if !agrees {
			span := a.span(c, c+stretch)
			a.runSerially(a.job, span, truth)
			redone, c, stretch = redone+span.Len()/a.loop.Width, c+stretch, 2*stretch
			continue
		}
		// What a prediction missed may outlast its chunk, and so counts against the next seams.
		missed := float64(truth[0] - a.begin(c)[0])
		if copy(truth, a.end(c)); a.slopes != nil && !math.IsNaN(missed*a.slopes[c]) {
			truth[0] += float32(missed * a.slopes[c])
		}
		if angle != 0 && a.rotate(c, angle) {
			a.loop.Rotate(truth, angle)
		}
		c, stretch = c+1, 1
	}
	return redone
}

// rotate notes that a chunk ran with its phase behind by an angle, and reports whether that lasted to its end.
func (a *speculativeRun) rotate(chunk int, angle float64) (lasted bool) {
	whole := a.span(chunk, chunk+1)
	off := whole
	for _, e := range a.root.epochs[a.root.epochAt(whole.Lo):] {
		if e.from >= off.Hi {
			break
		}
		if e.from >= off.Lo && e.form.Tiling.Feedback.SetsPhase {
			off.Hi = e.from
		}
	}
	if a.rotations == nil {
		a.rotations = make([]int32, 2*a.chunks())
	}
	a.rotations[2*chunk], a.rotations[2*chunk+1] = int32(off.Len()/a.loop.Width), int32(kernel.Radians(-angle)>>32)
	return off == whole
}

// carried returns the state of a feedback loop, at the size that its next step has.
func (s *Stream) carried() []float32 {
	st, words := &s.state, len(s.epochs[s.epochAt(s.launched())].form.Tiling.Feedback.Words)
	if st.speculation.backoff == 0 {
		st.speculation = newSpeculation(words)
	}
	if len(st.carried) != words {
		st.carried = append(st.carried, make([]float32, words)...)[:words]
	}
	return st.carried
}

func (s *Stream) launched() int64 { return s.Bytes() / s.op.Out.Size }

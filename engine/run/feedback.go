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

// manySignals is the number of serial loops from which a GPU, with a lane for each, beats the CPU.
const manySignals = 8

// speculativeRun is one job of a feedback loop, cut into chunks that run in parallel from guessed states.
type speculativeRun struct {
	*stage
	job           plan.Job
	loop          *kernel.Feedback
	chunk, warmUp int64
	// seams holds the state at the beginning of each chunk, and then that at its end.
	seams []float32
	// slopes are set by predict: the derivative of each chunk's final state by its initial one.
	slopes []float64
	// rotations, once set, are feedback.cu's Rotation for each chunk.
	rotations []int32
}

func (r *speculativeRun) steps() int64 { return r.job.Span.Len() / r.loop.Width }
func (r *speculativeRun) chunks() int  { return int(kernel.CeilDiv(r.steps(), r.chunk)) }

func (r *speculativeRun) begin(chunk int) []float32 {
	return r.seams[2*chunk*len(r.loop.Words):][:len(r.loop.Words)]
}

func (r *speculativeRun) end(chunk int) []float32 {
	return r.seams[(2*chunk+1)*len(r.loop.Words):][:len(r.loop.Words)]
}

// span returns the outputs of some chunks.
func (r *speculativeRun) span(first, end int) kernel.Span {
	lo, size := r.job.Span.Lo, r.chunk*r.loop.Width
	return kernel.Span{Lo: lo + int64(first)*size, Hi: min(lo+int64(end)*size, r.job.Span.Hi)}
}

// cut divides the job into chunks, which all start from the state. It is perturbed for those that warm up from a guess.
func (r *speculativeRun) cut(chunk, warmUp int64, state []float32) {
	r.chunk, r.warmUp = chunk, warmUp
	r.seams = make([]float32, 2*r.chunks()*len(state))
	for c := range r.chunks() {
		if copy(r.begin(c), state); warmUp > 0 && int64(c)*chunk > warmUp {
			r.loop.Perturb(r.begin(c))
		}
	}
}

// chunkTable returns the kernel's scratch memory: feedback.cu's ChunkTable, and then the seams or the rotations.
func (r *speculativeRun) chunkTable() []byte {
	header := []int32{int32(r.chunk), int32(r.warmUp), int32(r.chunks()), int32(len(r.rotations))}
	if r.rotations != nil {
		return bytesOf(append(header, r.rotations...))
	}
	return slices.Concat(bytesOf(header), bytesOf(r.seams))
}

func bytesOf[T float32 | int32](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// runFeedback runs sibling jobs of a feedback loop. Each goes in chunks or serially, as its speculation advises.
func (ex *Executor) runFeedback(siblings []*stage, jobs []plan.Job) {
	var launched, predicted, serial []*speculativeRun
	for i, s := range siblings {
		r := &speculativeRun{stage: s, job: jobs[i], loop: s.form.Tiling.Feedback}
		state, spec := s.root.loopState(), &s.root.state.speculation
		report.Counters.LoopSteps.Add(r.steps())
		if chunk := spec.chunk(r.steps()); chunk > 0 && ex.info.Wide && s.unfit == "" && !r.loop.Serial {
			r.cut(chunk, spec.warmUp, state)
			if launched = append(launched, r); spec.warmUp == 0 {
				predicted = append(predicted, r)
			}
		} else {
			r.cut(r.steps(), 0, state)
			serial = append(serial, r)
		}
	}
	if !ex.info.Wide || len(serial) >= manySignals {
		launched, serial = append(launched, serial...), nil
	}
	ex.predict(predicted)
	ex.launchChunks(launched)
	for _, r := range serial {
		r.runSerially(r.job, r.job.Span, r.root.loopState())
		r.root.state.speculation.update(r.steps(), false, 0)
	}
	for _, r := range launched {
		redone := r.repair()
		r.root.state.speculation.update(r.steps(), r.chunks() > 1, redone)
	}
	ex.launchChunks(slices.DeleteFunc(launched, func(r *speculativeRun) bool { return r.rotations == nil }))
}

// launchChunks launches the runs and downloads their seams. If they have rotations, it only applies those.
func (ex *Executor) launchChunks(runs []*speculativeRun) {
	if len(runs) == 0 {
		return
	}
	var tables []byte
	var jobs []plan.Job
	first, chunks := runs[0], 0
	for _, r := range runs {
		r.job.Scratch = device.Addr(len(tables))
		tables, jobs, chunks = append(tables, r.chunkTable()...), append(jobs, r.job), max(chunks, r.chunks())
	}
	scratch := ex.heap.fit(&ex.chunkTables, int64(len(tables)))
	if ex.Err() != nil {
		return
	}
	for i := range jobs {
		jobs[i].Scratch += scratch
	}
	grid := device.Grid{Groups: chunks, Lanes: first.form.Tiling.Lanes, Jobs: len(jobs)}
	if first.rotations == nil {
		grid.Groups = int(kernel.CeilDiv(int64(chunks), int64(grid.Lanes)))
	}
	ex.args = plan.Pack(ex.args[:0], jobs, 1)
	ex.queue.Upload(scratch, tables)
	ex.queue.Launch(first.kernel.Code, grid, 1, ex.args)
	ex.count(1)
	if first.rotations == nil {
		ex.queue.Download(tables, scratch)
		for _, r := range runs {
			copy(bytesOf(r.seams), tables[r.job.Scratch+chunkTableHeader:])
		}
	}
}

const chunkTableHeader = 16

// predict sets each chunk's initial state as if the loop were linear in its one variable. Two launches from different
// states give each chunk's end as a linear function of its beginning, and these are chained from the job's start.
func (ex *Executor) predict(runs []*speculativeRun) {
	ex.launchChunks(runs)
	near := make([][]float32, len(runs))
	for i, r := range runs {
		near[i] = r.seams
		other := r.begin(0)[0] / 2
		if other == 0 {
			other = 1
		}
		r.cut(r.chunk, 0, []float32{other})
	}
	ex.launchChunks(runs)
	for i, r := range runs {
		known := float64(near[i][0])
		apart, value := known-float64(r.begin(0)[0]), known
		for c := range r.chunks() {
			end := float64(near[i][2*c+1])
			r.slopes = append(r.slopes, (end-float64(r.end(c)[0]))/apart)
			r.begin(c)[0], value = float32(value), end+r.slopes[c]*(value-known)
		}
	}
}

// repair follows the true state through the seams, and leaves it for the next job. Where a chunk began from a wrong state,
// the CPU redoes ever longer stretches until one ends in agreement. It returns the steps that were redone.
func (r *speculativeRun) repair() (redone int64) {
	truth, stretch := r.root.loopState(), 1
	for c := 0; c < r.chunks() && r.executor.Err() == nil; {
		angle, agrees := r.loop.Agree(truth, r.begin(c))
		if !agrees {
			span := r.span(c, c+stretch)
			r.runSerially(r.job, span, truth)
			redone, c, stretch = redone+span.Len()/r.loop.Width, c+stretch, 2*stretch
			continue
		}
		// A prediction's error may outlast its chunk, so it is carried on to the next seam.
		missed := float64(truth[0] - r.begin(c)[0])
		if copy(truth, r.end(c)); r.slopes != nil && !math.IsNaN(missed*r.slopes[c]) {
			truth[0] += float32(missed * r.slopes[c])
		}
		if angle != 0 && r.rotate(c, angle) {
			r.loop.Rotate(truth, angle)
		}
		c, stretch = c+1, 1
	}
	return redone
}

// rotate schedules the correction of a chunk whose phase was behind by an angle. It reports whether the error lasted to
// the chunk's end, which it does not if a setter assigned the phase.
func (r *speculativeRun) rotate(chunk int, angle float64) (lasted bool) {
	whole := r.span(chunk, chunk+1)
	off := whole
	for _, e := range r.root.epochs[r.root.epochAt(whole.Lo):] {
		if e.from >= off.Hi {
			break
		}
		if e.from >= off.Lo && e.form.Tiling.Feedback.SetsPhase {
			off.Hi = e.from
		}
	}
	if r.rotations == nil {
		r.rotations = make([]int32, 2*r.chunks())
	}
	r.rotations[2*chunk], r.rotations[2*chunk+1] = int32(off.Len()/r.loop.Width), int32(kernel.Radians(-angle)>>32)
	return off == whole
}

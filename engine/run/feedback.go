package run

import (
	"math"
	"slices"
	"time"
	"unsafe"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// maxLaneSteps bounds what a lane does in one launch, so that no display's watchdog ends it.
const maxLaneSteps = 1 << 16

// speculativeRun is one job of a feedback loop, cut into chunks that run in parallel from guessed states.
type speculativeRun struct {
	job
	loop *kernel.Feedback
	// state is the loop's true one, which follows the run.
	state         []float32
	chunk, warmUp int64
	// seams holds the state at the beginning of each chunk, and then that at its end.
	seams []float32
	// slopes are set by predict: the derivative of each chunk's final state by its initial one.
	slopes []float64
	// rotations, once set, are feedback.cu's Rotation for each chunk.
	rotations []int32
	// checked is how many chunks are known to be right, stretch how many the next repair redoes, and redone the steps of all.
	checked, stretch int
	redone           int64
}

// uncut returns a span of the run as one chunk, from the true state.
func (r *speculativeRun) uncut(span kernel.Span) *speculativeRun {
	part := &speculativeRun{job: r.job, loop: r.loop, state: r.state}
	part.Span = span
	part.cut(part.steps(), 0, r.state)
	return part
}

func (r *speculativeRun) speculation() *speculation { return &r.stage.root.state.speculation }

func (r *speculativeRun) steps() int64 { return r.Span.Len() / r.loop.Width }
func (r *speculativeRun) chunks() int  { return int(kernel.CeilDiv(r.steps(), r.chunk)) }

func (r *speculativeRun) begin(chunk int) []float32 {
	return r.seams[2*chunk*len(r.loop.Words):][:len(r.loop.Words)]
}

func (r *speculativeRun) end(chunk int) []float32 {
	return r.seams[(2*chunk+1)*len(r.loop.Words):][:len(r.loop.Words)]
}

// span returns the outputs of some chunks.
func (r *speculativeRun) span(first, end int) kernel.Span {
	lo, size := r.Span.Lo, r.chunk*r.loop.Width
	return kernel.Span{Lo: lo + int64(first)*size, Hi: min(lo+int64(end)*size, r.Span.Hi)}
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

// runLoops runs sibling jobs of a feedback loop. Each goes in chunks or serially, as its speculation advises, and on
// lanes or on cores, as their costs do.
func (w *worker) runLoops(jobs []job) {
	var chunked, serial []*speculativeRun
	first, wide, longest := jobs[0].stage, w.executor.info.Wide, int64(0)
	for _, j := range jobs {
		r := &speculativeRun{job: j, loop: j.stage.loop(), state: j.stage.root.state.loop, stretch: 1}
		report.Counters.LoopSteps.Add(r.steps())
		spec := r.speculation()
		if chunk := spec.chunk(r.steps()); chunk > 0 && wide && first.unfit == "" && !r.loop.Serial {
			r.cut(chunk, spec.warmUp, r.state)
			chunked, longest = append(chunked, r), max(longest, chunk+spec.warmUp)
		} else {
			serial = append(serial, r)
		}
	}
	if chunked != nil && first.loopCosts.prefersLanes(longest, w.stepsOnEachCore(chunked)) {
		w.runInChunks(chunked, longest)
	} else {
		serial = append(serial, chunked...)
	}
	if serial != nil {
		w.runSerially(serial, &first.loopCosts)
	}
}

// runSerially gives each run one lane or one core.
func (w *worker) runSerially(runs []*speculativeRun, costs *loopCosts) {
	longest, onEachCore, began := int64(0), w.stepsOnEachCore(runs), time.Now()
	for i, r := range runs {
		runs[i], longest = r.uncut(r.Span), max(longest, r.steps())
		r.speculation().update(r.steps(), false, 0)
	}
	switch {
	case !w.executor.info.Wide:
		w.runOnLanes(runs, longest)
	case runs[0].stage.unfit == "" && costs.prefersLanes(longest, onEachCore):
		w.runOnLanes(runs, maxLaneSteps)
		w.measure(&costs.lane, began, longest)
	default:
		w.runOnCores(runs)
		w.measure(&costs.core, began, onEachCore)
	}
}

// runOnLanes runs loops on the device with a lane for each, in launches of at most so many steps.
func (w *worker) runOnLanes(runs []*speculativeRun, most int64) {
	for from := int64(0); w.Err() == nil; from += most {
		var parts []*speculativeRun
		for _, r := range runs {
			if from < r.steps() {
				lo := r.Span.Lo + from*r.loop.Width
				parts = append(parts, r.uncut(kernel.Span{Lo: lo, Hi: min(lo+most*r.loop.Width, r.Span.Hi)}))
			}
		}
		if parts == nil {
			return
		}
		w.launchChunks(parts)
		for _, part := range parts {
			copy(part.state, part.end(0))
		}
	}
}

// runInChunks launches the chunks, whose longest lane has so many steps, and repairs their seams.
func (w *worker) runInChunks(runs []*speculativeRun, longest int64) {
	began := time.Now()
	w.predict(slices.DeleteFunc(slices.Clone(runs), func(r *speculativeRun) bool { return r.warmUp > 0 }))
	w.launchChunks(runs)
	w.measure(&runs[0].stage.loopCosts.lane, began, longest)
	for w.Err() == nil {
		var repairs []*speculativeRun
		for _, r := range runs {
			if wrong := r.check(); !wrong.Empty() {
				repairs = append(repairs, r.uncut(wrong))
			}
		}
		if repairs == nil {
			break
		}
		w.runOnCores(repairs)
	}
	for _, r := range runs {
		r.speculation().update(r.steps(), true, r.redone)
	}
	w.launchChunks(slices.DeleteFunc(runs, func(r *speculativeRun) bool { return r.rotations == nil }))
}

// launchChunks launches the runs and reads back their seams. If they have rotations, it only applies those.
func (w *worker) launchChunks(runs []*speculativeRun) {
	if len(runs) == 0 {
		return
	}
	var tables []byte
	var jobs []plan.Job
	first, chunks := runs[0], 0
	for _, r := range runs {
		r.Scratch = device.Addr(len(tables))
		tables, jobs, chunks = append(tables, r.chunkTable()...), append(jobs, r.Job), max(chunks, r.chunks())
	}
	size := int64(len(tables))
	scratch, staged := w.heap.fit(&w.results, size), w.stage(size)
	if w.Err() != nil {
		return
	}
	for i := range jobs {
		jobs[i].Scratch += scratch
	}
	grid := device.Grid{Groups: chunks, Lanes: first.stage.form.Tiling.Lanes}
	if first.rotations == nil {
		grid.Groups = int(kernel.CeilDiv(int64(chunks), int64(grid.Lanes)))
	}
	w.queue.Upload(scratch, staged[:copy(staged, tables)])
	if w.launch(first.stage.kernel, grid, 1, jobs); first.rotations != nil {
		w.wait()
		return
	}
	w.readBack(piece{scratch, 0, size})
	for _, r := range runs {
		copy(bytesOf(r.seams), staged[r.Scratch+chunkTableHeader:])
	}
}

const chunkTableHeader = 16

// predict sets each chunk's initial state as if the loop were linear in its one variable. Two launches from different
// states give each chunk's end as a linear function of its beginning, and these are chained from the job's start.
func (w *worker) predict(runs []*speculativeRun) {
	w.launchChunks(runs)
	near := make([][]float32, len(runs))
	for i, r := range runs {
		near[i] = r.seams
		other := r.begin(0)[0] / 2
		if other == 0 {
			other = 1
		}
		r.cut(r.chunk, 0, []float32{other})
	}
	w.launchChunks(runs)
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

// check follows the true state through the seams. At a chunk that began from a wrong state, it returns a span for the
// CPU to redo from the true one. Those grow ever longer until one ends in agreement. At the run's end the span is empty.
func (r *speculativeRun) check() (wrong kernel.Span) {
	for truth := r.state; r.checked < r.chunks(); r.checked, r.stretch = r.checked+1, 1 {
		c := r.checked
		angle, agrees := r.loop.Agree(truth, r.begin(c))
		if !agrees {
			wrong = r.span(c, c+r.stretch)
			r.redone, r.checked, r.stretch = r.redone+wrong.Len()/r.loop.Width, c+r.stretch, 2*r.stretch
			break
		}
		// A prediction's error may outlast its chunk, so it is carried on to the next seam.
		missed := float64(truth[0] - r.begin(c)[0])
		if copy(truth, r.end(c)); r.slopes != nil && !math.IsNaN(missed*r.slopes[c]) {
			truth[0] += float32(missed * r.slopes[c])
		}
		if angle != 0 && r.rotate(c, angle) {
			r.loop.Rotate(truth, angle)
		}
	}
	return wrong
}

// rotate schedules the correction of a chunk whose phase was behind by an angle. It reports whether the error lasted to
// the chunk's end, which it does not if a setter assigned the phase.
func (r *speculativeRun) rotate(chunk int, angle float64) (lasted bool) {
	whole := r.span(chunk, chunk+1)
	off := whole
	for _, e := range r.epochs[0][r.epochs[0].at(whole.Lo):] {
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

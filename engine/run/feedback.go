package run

import (
	"cmp"
	"slices"
	"time"

	"gocuda/engine/kernel"
	"gocuda/engine/report"
)

// maxLaneSteps bounds what a lane does in one launch, so that no display's watchdog ends it.
const maxLaneSteps = 1 << 16

// runLoops runs sibling jobs of a feedback loop. Each goes in chunks or serially, as its speculation advises, and on
// lanes or on cores, as their costs do.
func (w *worker) runLoops(jobs []job) {
	var chunked, serial []*loopRun
	info := w.executor.info
	for _, j := range jobs {
		r := &loopRun{job: j, loop: j.stage.loop(), state: j.stage.root.state.loop, costs: &jobs[0].stage.loopCosts}
		report.Counters.LoopSteps.Add(r.steps())
		switch {
		case r.loop.Serial || w.executor.options.Serial || j.stage.unfit != "":
		case info.Wide:
			r.cut = r.speculation().forLanes(r.steps())
		default:
			r.cut = r.speculation().forCores(r.steps(), int64(info.Cores/len(jobs)))
		}
		if r.chunk > 0 {
			chunked = append(chunked, r)
		} else {
			serial = append(serial, r)
		}
	}
	if chunked != nil && (!info.Wide || w.chunksPay(chunked)) {
		w.runInChunks(chunked)
	} else {
		serial = append(serial, chunked...)
	}
	if serial != nil {
		w.runSerially(serial)
	}
}

// chunksPay reports whether some runs would be done sooner on lanes, as they are cut, than on cores.
func (w *worker) chunksPay(runs []*loopRun) bool {
	return runs[0].costs.prefersLanes(longestLane(runs), w.stepsOnEachCore(runs))
}

func longestLane(runs []*loopRun) (steps int64) {
	for _, r := range runs {
		steps = max(steps, r.chunk+r.warmUp)
	}
	return steps
}

// runSerially gives each run one lane or one core.
func (w *worker) runSerially(runs []*loopRun) {
	costs, hasLanes := runs[0].costs, w.executor.info.Wide && runs[0].stage.unfit == "" && !w.executor.options.Serial
	for i, r := range runs {
		runs[i] = r.uncut(r.Span, r.state)
		r.speculation().ranSerially(r.steps())
	}
	longest, onEachCore, began := longestLane(runs), w.stepsOnEachCore(runs), time.Now()
	if hasLanes && costs.prefersLanes(longest, onEachCore) {
		w.runOnLanes(runs, maxLaneSteps)
		w.measure(&costs.lane, began, longest)
	} else {
		w.runUncut(runs)
		w.measure(&costs.core, began, onEachCore)
	}
}

// runUncut gives each of some uncut runs a core, and advances its state.
func (w *worker) runUncut(runs []*loopRun) {
	if w.executor.info.Wide {
		w.runOnCores(runs)
		return
	}
	for _, r := range runs {
		report.Counters.SerialSteps.Add(r.steps())
	}
	w.runOnLanes(runs, longestLane(runs))
}

// runOnLanes runs loops on the device with a lane for each, in launches of at most so many steps.
func (w *worker) runOnLanes(runs []*loopRun, most int64) {
	for from := int64(0); w.Err() == nil; from += most {
		var parts []*loopRun
		for _, r := range runs {
			if from < r.steps() {
				lo := r.Span.Lo + from*r.loop.Width
				parts = append(parts, r.uncut(kernel.Span{Lo: lo, Hi: min(lo+most*r.loop.Width, r.Span.Hi)}, r.state))
			}
		}
		if parts == nil {
			return
		}
		w.launchChunks(parts)
		for _, part := range parts {
			copy(part.state, part.last)
		}
	}
}

// runInChunks launches the chunks, redoes those that are wrong, and rotates those that locked at another angle.
func (w *worker) runInChunks(runs []*loopRun) {
	for trying := runs; trying != nil && w.Err() == nil; {
		trying = w.tryChunks(trying)
	}
	if w.Err() != nil {
		return
	}
	probes := make([]tally, len(runs))
	for i, r := range runs {
		_, probes[i] = r.failures()
	}
	if w.repair(runs); w.Err() != nil {
		return
	}
	for i, r := range runs {
		r.accept()
		r.speculation().ranInChunks(r.steps(), r.redone-int64(probes[i].failed)*r.chunk, probes[i])
	}
	w.launchChunks(only(runs, func(r *loopRun) bool { return r.rotations != nil }))
}

func only(runs []*loopRun, keep func(*loopRun) bool) []*loopRun {
	return slices.DeleteFunc(slices.Clone(runs), func(r *loopRun) bool { return !keep(r) })
}

// tryChunks launches some runs as they are cut. It returns those that failed so widely that another try, with a longer
// warm-up, will be quicker than their repair.
func (w *worker) tryChunks(runs []*loopRun) (again []*loopRun) {
	began := time.Now()
	w.predict(only(runs, (*loopRun).predicted))
	if w.launchChunks(runs); w.Err() != nil {
		return nil
	}
	w.measure(&runs[0].costs.lane, began, longestLane(runs))
	var unread []*loopRun
	for _, r := range runs {
		if r.predicted() {
			r.judge(1)
		}
		switch usual, probes := r.failures(); {
		case 5*usual.failed > 2*usual.tried && w.recut(r):
			again = append(again, r)
		case usual.failed+probes.failed > 0 && r.seams == nil:
			unread = append(unread, r)
		}
	}
	if unread != nil {
		w.readResults(unread, seamsOnly)
	}
	return again
}

// recut gives a run a longer warm-up, if it then still pays to run it on lanes.
func (w *worker) recut(r *loopRun) bool {
	longer, other := *r.speculation(), *r
	longer.lengthen(1, 1)
	if other.cut = longer.forLanes(r.steps()); !w.executor.info.Wide || other.chunk == 0 || !w.chunksPay([]*loopRun{&other}) {
		return false
	}
	*r.speculation(), r.cut, r.slopes = longer, other.cut, nil
	return true
}

// repair redoes wrong chunks on cores until none is left.
func (w *worker) repair(runs []*loopRun) {
	for w.Err() == nil {
		var repairs []repair
		var parts []*loopRun
		for _, r := range runs {
			for _, p := range r.repairs() {
				repairs, parts = append(repairs, p), append(parts, p.loopRun)
			}
		}
		if repairs == nil {
			return
		}
		w.runUncut(parts)
		for _, p := range repairs {
			p.done()
		}
	}
}

// predict sets each chunk's initial state as if the loop were linear in its one variable. Two launches from different
// states give each chunk's end as a linear function of its beginning, and these are chained from the job's start.
func (w *worker) predict(runs []*loopRun) {
	launchFrom := func(start func(known float32) float32) {
		for _, r := range runs {
			r.starts = make([]float32, r.chunks())
			for c := range r.starts {
				r.starts[c] = start(r.state[0])
			}
		}
		w.launchChunks(runs)
	}
	launchFrom(func(known float32) float32 { return known })
	near := make([][]float32, len(runs))
	for i, r := range runs {
		near[i] = r.seams
	}
	launchFrom(func(known float32) float32 { return cmp.Or(known/2, 1) })
	for i := 0; i < len(runs) && w.Err() == nil; i++ {
		r := runs[i]
		known := float64(r.state[0])
		apart, value := known-float64(r.starts[0]), known
		for c := range r.chunks() {
			end := float64(near[i][2*c+1])
			r.slopes = append(r.slopes, (end-float64(r.end(c)[0]))/apart)
			r.starts[c], value = float32(value), end+r.slopes[c]*(value-known)
		}
	}
}

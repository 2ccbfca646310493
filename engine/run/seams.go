package run

import (
	"math"

	"gocuda/engine/kernel"
)

// A chunk's verdict is relative to the chunk before. So wrong ones can be redone side by side, each from where its
// neighbour ended, and once none is wrong all follow from the true state at the start.

func (r *loopRun) wrong(chunk int) bool { return r.verdicts[chunk] != r.verdicts[chunk] }

// failures counts the wrong chunks among those that had the whole warm-up, and among the probes. Those that warmed up from
// the start of the run had the true state, and show nothing.
func (r *loopRun) failures() (usual, probes tally) {
	for c := 1; c < r.chunks(); c++ {
		kind, warmUp := &usual, r.warmUp
		if r.probeEvery > 0 && c%r.probeEvery == 1 {
			kind, warmUp = &probes, warmUp/2
		}
		if int64(c)*r.chunk > warmUp {
			kind.tried++
		}
		if r.wrong(c) {
			kind.failed++
		}
	}
	return usual, probes
}

// judge gives a verdict on a chunk whose neighbour has come to a new end. A prediction's error may outlast its chunk, so
// that is carried on from seam to seam, up to the first that fails. Such a run is therefore repaired one stretch at a time.
func (r *loopRun) judge(chunk int) {
	for c := chunk; c < r.chunks() && !r.wrong(c); c++ {
		truth := r.end(c - 1)
		angle, agrees := r.loop.Agree(truth, r.begin(c))
		if agrees = agrees && !r.inside[c]; !agrees {
			angle = math.NaN()
		}
		if r.verdicts[c] = float32(angle); !agrees || r.slopes == nil {
			return
		}
		if carried := float64(truth[0]-r.begin(c)[0]) * r.slopes[c]; !math.IsNaN(carried) {
			r.end(c)[0] += float32(carried)
		}
	}
}

// repair is some chunks of a run, to be redone as one.
type repair struct {
	*loopRun
	of         *loopRun
	first, end int
}

// repairs returns those that can be made now. Where a signal is lost, each fails, and the next is twice as long.
func (r *loopRun) repairs() (all []repair) {
	usual, probes := r.failures()
	// Among many wrong chunks, few of the others are more than lucky, and repairs that start from those would be wasted.
	onlyFirst := usual.failed+probes.failed > r.chunks()/4
	for c := 1; c < r.chunks() && (all == nil || !onlyFirst); c++ {
		if r.wrong(c) && !r.wrong(c-1) {
			end := min(c+max(r.stretches[c], 1), r.chunks())
			copy(r.end(end-1), r.end(c-1))
			all, c = append(all, repair{r.uncut(r.span(c, end), r.end(end-1)), r, c, end}), end
		}
	}
	return all
}

// done notes that the repair has run.
func (p repair) done() {
	r := p.of
	if r.stretches == nil {
		r.stretches, r.inside = map[int]int{}, map[int]bool{}
	}
	copy(r.begin(p.first), r.end(p.first-1))
	for c := p.first; c < p.end; c++ {
		r.verdicts[c], r.inside[c] = 0, c > p.first
	}
	r.redone += p.steps()
	if r.judge(p.end); p.end < r.chunks() && r.wrong(p.end) {
		r.stretches[p.end] = max(r.stretches[p.end], 2*(p.end-p.first))
	}
}

// accept advances the true state over a run that has no wrong chunk, and schedules the rotations that its chunks need.
func (r *loopRun) accept() {
	var angle float64
	for c, period := 1, r.loop.Ambiguity(); period > 0 && c < r.chunks(); c++ {
		angle = math.Remainder(angle+math.Round(float64(r.verdicts[c])/period)*period, 2*math.Pi)
		if math.Abs(angle) < period/2 || !r.rotate(c, angle) {
			angle = 0
		}
	}
	copy(r.state, r.last)
	r.loop.Rotate(r.state, angle)
}

// rotate schedules the correction of a chunk whose phase was behind by an angle. It reports whether the error lasted to
// the chunk's end, which it does not if a setter assigned the phase.
func (r *loopRun) rotate(chunk int, angle float64) (lasted bool) {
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

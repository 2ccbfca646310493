package run

import "gocuda/engine/kernel"

const (
	shortestWarmUp, longestWarmUp = 128, 1 << 15
	// The host goes through each chunk that it predicts, so it makes fewer.
	shortestChunk, maxChunks, maxPredicted = 256, 1 << 14, 1 << 12
	// A chunk on a core is worth waking that, and has coreChunkWarmUps times the steps of its warm-up.
	shortestCoreChunk, coreChunkWarmUps = 1 << 13, 4
	// A warm-up that works is kept for this many steps before a shorter one is tried, and twice as long after each failure.
	minBackoff, maxBackoff = 1 << 20, 1 << 27
	// The shorter one is tried on one chunk in probeEvery, until there have been enoughProbes.
	probeEvery, enoughProbes = 16, 32
	// A warm-up works if no more than one step in rare has to be redone.
	rare = 50
)

// cut says how a job is divided. A chunk of 0 means that it is better run serially.
type cut struct {
	chunk, warmUp int64
	probeEvery    int
}

// tally counts chunks.
type tally struct{ tried, failed int }

// speculation adapts a feedback loop's warm-up to its signal. Seams that fail lengthen it, until the loop runs serially,
// and a long spell without failures shortens it again.
type speculation struct {
	// A warmUp of 0 selects worker.predict, which suits only a loop with one variable.
	warmUp, least        int64
	stableSteps, backoff int64
	probing              bool
	probes               tally
}

// newSpeculation takes whether the loop may be predicted. That runs it three times, which only lanes can afford.
func newSpeculation(predicts bool) speculation {
	s := speculation{backoff: minBackoff}
	if !predicts {
		s.warmUp, s.least = shortestWarmUp, shortestWarmUp
	}
	return s
}

// forLanes cuts a job for a GPU.
func (s *speculation) forLanes(steps int64) cut {
	most := int64(maxChunks)
	if s.warmUp == 0 {
		most = maxPredicted
	}
	// With much shorter chunks, an error could grow from seam to seam, and pass every check. With an odd length, the lanes'
	// addresses fall in different sets of the cache.
	chunk := max(shortestChunk, s.warmUp/4, kernel.CeilDiv(steps, most)) | 1
	return s.cutIf(steps >= laneSlowdown*(s.warmUp+chunk), chunk)
}

// forCores cuts a job for so many cores.
func (s *speculation) forCores(steps, cores int64) cut {
	chunks := min(cores, steps/max(shortestCoreChunk, coreChunkWarmUps*s.warmUp))
	return s.cutIf(chunks > 1, kernel.CeilDiv(steps, max(chunks, 1)))
}

func (s *speculation) cutIf(worthwhile bool, chunk int64) cut {
	switch {
	case !worthwhile || s.warmUp > longestWarmUp:
		return cut{}
	case s.probing:
		return cut{chunk, s.warmUp, probeEvery}
	}
	return cut{chunk, s.warmUp, 0}
}

// lengthen follows a job of which so many steps were wrong, and reports whether that was too many.
func (s *speculation) lengthen(steps, wrong int64) bool {
	switch {
	case 5*wrong > 2*steps:
		s.warmUp = max(4*s.warmUp, shortestWarmUp)
	case rare*wrong > steps:
		s.warmUp = min(max(2*s.warmUp, shortestWarmUp), longestWarmUp)
	default:
		return false
	}
	s.stableSteps, s.probing = 0, false
	return true
}

// ranSerially follows a job that was not cut.
func (s *speculation) ranSerially(steps int64) {
	if s.stableSteps += steps; s.stableSteps >= s.backoff {
		s.startOver()
	}
}

// startOver goes back to the least warm-up.
func (s *speculation) startOver() {
	if s.warmUp > s.least {
		s.warmUp = s.least
		s.backOff()
	}
}

// ranInChunks follows a job of which so many steps were redone, not counting its probes.
func (s *speculation) ranInChunks(steps, redone int64, probes tally) {
	if s.lengthen(steps, redone) {
		return
	}
	s.stableSteps, s.probes = s.stableSteps+steps, tally{s.probes.tried + probes.tried, s.probes.failed + probes.failed}
	switch {
	case s.probing && rare*s.probes.failed > s.probes.tried:
		s.backOff()
	case s.probing && s.probes.tried >= enoughProbes:
		s.warmUp, s.stableSteps, s.probing = s.warmUp/2, 0, false
	case s.probing || s.stableSteps < s.backoff:
	case s.warmUp > shortestWarmUp:
		s.probing, s.probes = true, tally{}
	default:
		s.startOver()
	}
}

func (s *speculation) backOff() {
	s.stableSteps, s.backoff, s.probing = 0, min(2*s.backoff, maxBackoff), false
}

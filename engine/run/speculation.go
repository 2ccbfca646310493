package run

const (
	shortestWarmUp, longestWarmUp = 128, 1 << 15
	shortestChunk, maxChunks      = 256, 4096
	// A warm-up that works is kept for this many steps before a shorter one is tried, and twice as long after each try.
	minBackoff, maxBackoff = 1 << 20, 1 << 27
)

// speculation adapts a feedback loop's warm-up to its signal. Seams that fail lengthen it, until the loop runs serially,
// and a long spell without failures shortens it again.
type speculation struct {
	// A warmUp of 0 selects Executor.predict, which suits only a loop with one variable.
	warmUp, least        int64
	stableSteps, backoff int64
}

func newSpeculation(variables int) speculation {
	s := speculation{backoff: minBackoff}
	if variables > 1 {
		s.warmUp, s.least = shortestWarmUp, shortestWarmUp
	}
	return s
}

// chunk returns the length of the chunks of a job, or 0 if it is better run serially.
func (s *speculation) chunk(steps int64) int64 {
	// With much shorter chunks, an error could grow from seam to seam, and pass every check.
	chunk := max(shortestChunk, s.warmUp/4, (steps+maxChunks-1)/maxChunks)
	if s.warmUp > longestWarmUp || steps < laneSlowdown*(s.warmUp+chunk) {
		return 0
	}
	return chunk
}

// update adapts to a job of so many steps: whether it was tried in chunks, and how many steps had to be redone.
func (s *speculation) update(steps int64, tried bool, redone int64) {
	switch s.stableSteps += steps; {
	case tried && redone > steps/2:
		s.warmUp, s.stableSteps = max(4*s.warmUp, shortestWarmUp), 0
	case tried && redone > steps/50:
		s.warmUp, s.stableSteps = max(2*s.warmUp, shortestWarmUp), 0
	case s.stableSteps >= s.backoff && s.warmUp > s.least:
		if s.warmUp /= 2; !tried || s.warmUp < shortestWarmUp {
			s.warmUp = s.least
		}
		s.stableSteps, s.backoff = 0, min(2*s.backoff, maxBackoff)
	}
}

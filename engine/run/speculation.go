package run

const (
	shortestWarmUp, longestWarmUp = 128, 1 << 15
	shortestChunk, mostChunks     = 256, 4096
	// A tactic that works is kept for this many steps before a cheaper one is tried, and twice as long after each try.
	minBackoff, maxBackoff = 1 << 20, 1 << 27
)

// speculation is how a feedback loop is run across time. It follows the signal: seams that fail lengthen the warm-up, until
// the loop runs serially, and a long spell without them shortens it again.
type speculation struct {
	// warmUp is 0 to predict the states of a loop with one variable, as if it were linear.
	warmUp, least        int64
	stableSteps, backoff int64
}

func newSpeculation(variables int) speculation {
	t := speculation{backoff: minBackoff}
	if variables > 1 {
		t.warmUp, t.least = shortestWarmUp, shortestWarmUp
	}
	return t
}

// chunk returns the length of the chunks of a job, or 0 if it is better run serially.
func (t *speculation) chunk(steps int64) int64 {
	// With much shorter chunks, an error could grow from seam to seam, and pass every check.
	chunk := max(shortestChunk, t.warmUp/4, (steps+mostChunks-1)/mostChunks)
	// A GPU's lane takes a few times as long over a step as a CPU does.
	if t.warmUp > longestWarmUp || steps < 4*(t.warmUp+chunk) {
		return 0
	}
	return chunk
}

// note learns from a job. Either it was not tried across time, or so many of its steps had to be redone.
func (t *speculation) note(steps int64, tried bool, redone int64) {
	switch t.stableSteps += steps; {
	case tried && redone > steps/2:
		t.warmUp, t.stableSteps = max(4*t.warmUp, shortestWarmUp), 0
	case tried && redone > steps/50:
		t.warmUp, t.stableSteps = max(2*t.warmUp, shortestWarmUp), 0
	case t.stableSteps >= t.backoff && t.warmUp > t.least:
		if t.warmUp /= 2; !tried || t.warmUp < shortestWarmUp {
			t.warmUp = t.least
		}
		t.stableSteps, t.backoff = 0, min(2*t.backoff, maxBackoff)
	}
}

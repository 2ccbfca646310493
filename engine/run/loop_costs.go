package run

import (
	"math"
	"time"
)

// laneSlowdown is the least number of times as long as a core that a GPU's lane needs for a step. It stands in until both are
// measured.
const laneSlowdown = 4

// loopCosts are the seconds that one step of a loop has taken, trips included: on a lane of the device, and on a core.
// They are 0 until they are measured.
type loopCosts struct{ lane, core float64 }

// prefersLanes reports whether the longest of some lanes would be done before the cores had taken so many steps each.
func (c *loopCosts) prefersLanes(laneSteps, coreSteps int64) bool {
	lane, core := c.lane, c.core
	if lane == 0 || core == 0 {
		lane, core = laneSlowdown, 1
	}
	onLanes, onCores := lane*float64(laneSteps), core*float64(coreSteps)
	// The loser's cost may be out of date, so it fades until it is tried again. Such trials take about 2% of the time.
	const fading = 0.02
	if onLanes <= onCores {
		c.core *= math.Exp(-fading * onLanes / onCores)
	} else {
		c.lane *= math.Exp(-fading * onCores / onLanes)
	}
	return onLanes <= onCores
}

// measure notes that so many steps have run since some time. One slow job, such as the first, counts for little.
func (w *worker) measure(cost *float64, began time.Time, steps int64) {
	if w.executor.options.FixedCosts {
		return
	}
	seconds := time.Since(began).Seconds() / float64(steps)
	if *cost > 0 {
		seconds = min(seconds, 2**cost)
	}
	*cost = seconds
}

// stepsOnEachCore returns how many steps the busiest core would take over some runs.
func (w *worker) stepsOnEachCore(runs []*loopRun) int64 {
	var longest, total int64
	for _, r := range runs {
		longest, total = max(longest, r.steps()), total+r.steps()
	}
	cores := w.executor.options.CPU.Info().Cores
	if w.executor.options.FixedCosts {
		cores = 2
	}
	return max(longest, total/int64(cores))
}

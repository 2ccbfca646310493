package run

import (
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/report"
)

// Timing makes executors that are created from now on time their work. They then wait for each launch and copy.
var Timing atomic.Bool

// Meters returns the meter of the stage or upload that makes the stream, and that of its downloads.
func (s *Stream) Meters() (made, fetched *report.Meter) { return s.made, s.fetched }

// timed makes a call that queues work. It returns the device's seconds for that work, or 0 without Timing.
func (ex *Executor) timed(q device.Queue, call func()) float64 {
	if ex.timing {
		return q.Time(call)
	}
	call()
	return 0
}

package run

import (
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/report"
)

// Timing has the machines that are made from now on time their work. They then wait for each launch and copy.
var Timing atomic.Bool

// Meters returns those of making the stream, by its stage or its upload, and of bringing it down.
func (s *Stream) Meters() (made, fetched *report.Meter) { return s.made, s.fetched }

// timed makes a call that queues work, and returns the device's seconds over it if the machine takes times.
func (m *Executor) timed(q device.Queue, call func()) float64 {
	if m.timing {
		return q.Time(call)
	}
	call()
	return 0
}

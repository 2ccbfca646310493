package run

import (
	"sync/atomic"

	"gocuda/engine/report"
)

// Timing makes executors that are created from now on time their work. They then wait for each launch and copy.
var Timing atomic.Bool

// Meters returns the meter of the stage or upload that makes the stream, and that of its downloads.
func (s *Stream) Meters() (made, fetched *report.Meter) { return s.made, s.fetched }

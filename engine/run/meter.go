package run

import (
	"encoding/json"
	"sync/atomic"

	"github.com/pkg/errors"

	"gocuda/engine/device"
)

// Timing has the machines that are made from now on time their work. They then wait for each launch and copy.
var Timing atomic.Bool

// Meter adds up one kind of work on a stream. It is safe for concurrent use, and does not keep its machine alive.
type Meter struct{ bytes, calls, nanoseconds atomic.Int64 }

// MarshalJSON implements json.Marshaler.
func (m *Meter) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(map[string]int64{"bytes": m.bytes.Load(), "calls": m.calls.Load(), "nanoseconds": m.nanoseconds.Load()})
	return text, errors.WithStack(err)
}

// Meters returns those of making the stream, by its stage or its upload, and of bringing it down.
func (s *Stream) Meters() (made, fetched *Meter) { return s.made, s.fetched }

// timed makes a call that queues work, and returns the device's seconds over it if the machine takes times.
func (m *Machine) timed(q device.Queue, call func()) float64 {
	if m.timing {
		return q.Time(call)
	}
	call()
	return 0
}

func (m *Meter) add(bytes int64, seconds float64) {
	m.bytes.Add(bytes)
	m.calls.Add(1)
	m.nanoseconds.Add(int64(seconds * 1e9))
}

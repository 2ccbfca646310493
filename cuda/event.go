//go:build cuda

package cuda

import (
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"gocuda/engine/device"
)

const (
	// A wait polls for this long before it sleeps. Most are shorter, and waking a thread takes about as long again.
	pollTime = 200 * time.Microsecond
	// Between two polls, other threads get the driver to themselves for this long.
	pollPause = 3 * time.Microsecond
	// With more threads waiting than this, the rest sleep at once: polling would keep the driver from those that launch.
	maxPollers = 4
	// After so many waits in a row that ended while polling, the next is expected to be as short.
	shortStreak = 16
)

var pollers atomic.Int32

// event has two CUDA events, and marked is the one last recorded. A thread can sleep on blocking, but recording it wakes
// a driver thread, which costs more than a short wait. plain is cheap to record, but a long wait for it spins.
type event struct {
	gpu                     *gpu
	blocking, plain, marked cu.Event
	shortWaits              int
	err                     error
}

func (g *gpu) NewEvent() (device.Event, error) {
	e := &event{gpu: g}
	err := g.do("cuEventCreate", func() (err error) {
		if e.blocking, err = cu.MakeEvent(cu.DisableTiming | cu.BlockingSyncEvent); err == nil {
			e.plain, err = cu.MakeEvent(cu.DisableTiming)
		}
		return err
	})
	if err != nil {
		e.Close()
		return nil, err
	}
	e.marked = e.blocking
	return e, nil
}

func (q *queue) Mark(mark device.Event) {
	e := mark.(*event)
	if e.marked = e.blocking; e.shortWaits >= shortStreak {
		e.marked = e.plain
	}
	q.do("cuEventRecord", func() error { return e.marked.Record(q.stream) })
	e.err = q.err
}

func (q *queue) After(e device.Event) {
	q.do("cuStreamWaitEvent", func() error { return q.stream.Wait(e.(*event).marked, 0) })
}

func (e *event) Wait() error {
	if e.err != nil {
		return e.err
	}
	return e.gpu.do("waiting for the GPU", func() error {
		polling := pollers.Add(1) <= maxPollers
		defer pollers.Add(-1)
		for began := time.Now(); polling && time.Since(began) < pollTime; {
			if err := e.marked.Query(); !errors.Is(err, cu.NotReady) {
				e.shortWaits++
				return err
			}
			for asked := time.Now(); time.Since(asked) < pollPause; {
			}
		}
		e.shortWaits = 0
		return e.marked.Synchronize()
	})
}

func (e *event) Close() { e.gpu.destroy(&e.blocking, &e.plain) }

// destroy releases those of the events that were made.
func (g *gpu) destroy(events ...*cu.Event) {
	for _, e := range events {
		if *e != (cu.Event{}) {
			_ = g.do("cuEventDestroy", func() error { return cu.DestroyEvent(e) })
		}
	}
}

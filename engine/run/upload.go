package run

import (
	"sync/atomic"

	"gocuda/engine/device"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// Upload brings one host buffer to the device, once for all its readers. It has a queue of its own, so that copies
// overlap the executor's kernels and downloads. Unlike its executor, it is safe for concurrent use.
type Upload struct {
	stream       *Stream
	queue        device.Queue
	event        device.Event
	withExecutor func(call func()) bool
	arrived      atomic.Int64
	sending      SingleFlight
}

// Upload returns the Upload that feeds an op with no form. Only when its ring is full does it call withExecutor, which
// must advance the executor, run the call with sole use of it, and report whether it has not failed.
func (ex *Executor) Upload(op *plan.Op, withExecutor func(call func()) bool) (*Upload, error) {
	queue, err := ex.device.NewQueue()
	if err != nil {
		return nil, err
	}
	event, err := ex.device.NewEvent()
	if err != nil {
		queue.Close()
		return nil, err
	}
	u := &Upload{stream: ex.streams[op], queue: queue, event: event, withExecutor: withExecutor}
	// At a slide the copy waits for the kernels of every reader, and all readers wait for the copy.
	u.stream.ring.headroom = int64(max(len(u.stream.readers)-1, 0))
	ex.uploads = append(ex.uploads, u)
	return u, nil
}

// Arrived returns how many bytes are on the device.
func (u *Upload) Arrived() int64 { return u.arrived.Load() }

// Send returns once host, the stream's bytes from an index on, is on the device, or the executor has failed. It copies
// only the bytes that no other reader has sent.
func (u *Upload) Send(index int64, host []byte) (err error) {
	end := index + int64(len(host))
	for u.Arrived() < end {
		if u.sending.Do(func() { err = u.copy(host[min(u.Arrived(), end)-index:]) }) {
			break
		}
	}
	return err
}

func (u *Upload) copy(host []byte) error {
	ring, end := &u.stream.ring, u.Arrived()+int64(len(host))
	if len(host) == 0 || !ring.fits(end) && !u.withExecutor(func() {
		u.stream.reserve(end)
		// Queued kernels, and the slide, read where the copy will write.
		u.stream.executor.Mark(u.event)
		u.queue.After(u.event)
	}) {
		return nil
	}
	u.stream.made.Add(int64(len(host)), u.stream.executor.timed(u.queue, func() { u.queue.Upload(ring.at(u.Arrived()), host) }))
	u.queue.Mark(u.event)
	if err := u.event.Wait(); err != nil {
		return err
	}
	u.arrived.Store(end)
	report.Counters.BytesUp.Add(int64(len(host)))
	return nil
}

func (u *Upload) close() {
	u.queue.Close()
	u.event.Close()
}

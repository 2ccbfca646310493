package run

import (
	"sync"

	"gocuda/engine/device"
	"gocuda/engine/plan"
)

// Upload brings one host buffer to the device, once for all its readers. It has a queue of its own, so that copies
// overlap the machine's kernels and downloads.
type Upload struct {
	mu      sync.Mutex // held for the whole of a Send, and taken before the machine's lock
	stream  *Stream
	queue   device.Queue
	event   device.Event
	advance func()
}

// Upload returns the way into an op that has no form. When its ring is full it calls advance, under the machine's
// lock, to have the machine advanced.
func (m *Machine) Upload(op *plan.Op, advance func()) (*Upload, error) {
	queue, err := m.device.NewQueue()
	if err != nil {
		return nil, err
	}
	event, err := m.device.NewEvent()
	if err != nil {
		queue.Close()
		return nil, err
	}
	u := &Upload{stream: m.streams[op], queue: queue, event: event, advance: advance}
	m.uploads = append(m.uploads, u)
	return u, nil
}

// Arrived returns how many bytes are on the device. The caller holds the machine's lock.
func (u *Upload) Arrived() int64 { return u.stream.ring.held.Hi }

// Send returns once the stream's bytes from an index on, which host holds, are on the device. It copies those that
// no other reader has sent. The caller does not hold the lock that guards the machine.
func (u *Upload) Send(lock sync.Locker, index int64, host []byte) {
	u.mu.Lock()
	defer u.mu.Unlock()
	end := index + int64(len(host))
	dst, count := u.reserve(lock, end)
	if count <= 0 {
		return
	}
	u.queue.Upload(dst, host[int64(len(host))-count:])
	u.queue.Mark(u.event)
	err := u.event.Wait()

	lock.Lock()
	defer lock.Unlock()
	u.stream.machine.fail(err)
	u.stream.ring.held.Hi = end
	Counters.BytesUp.Add(count)
}

// reserve returns the place and the number of the bytes before end that have not arrived.
func (u *Upload) reserve(lock sync.Locker, end int64) (dst device.Addr, count int64) {
	lock.Lock()
	defer lock.Unlock()
	m, ring := u.stream.machine, &u.stream.ring
	if !ring.fits(end) {
		u.advance() // what has been read need not be kept
		u.stream.reserve(end)
		// Queued kernels, and the slide, read where the copy will write.
		m.queue.Mark(u.event)
		u.queue.After(u.event)
	}
	if m.Err() != nil {
		return 0, 0
	}
	return ring.at(ring.held.Hi), end - ring.held.Hi
}

func (u *Upload) close() {
	u.queue.Close()
	u.event.Close()
}

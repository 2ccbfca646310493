package run

import (
	"gocuda/engine/device"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// Upload brings one host buffer to the device, once for all its readers. Large copies overlap the executor's other work.
type Upload struct {
	stream *Stream
	buffer *HostBuffer
	busy   bool
	// slides marks the executor's queue at the ring's last two slides. After writable, nothing uses the ring's free part.
	slides   [2]device.Event
	writable device.Event
}

// Upload returns the Upload that feeds an op with no form from a buffer.
func (ex *Executor) Upload(op *plan.Op, buffer *HostBuffer) (u *Upload, err error) {
	u = &Upload{stream: ex.streams[op], buffer: buffer}
	ex.uploads = append(ex.uploads, u)
	for i := 0; i < len(u.slides) && err == nil; i++ {
		u.slides[i], err = ex.device.NewEvent()
	}
	return u, err
}

// Arrived returns how many bytes kernels may read.
func (u *Upload) Arrived() int64 { return u.stream.Bytes() }

// Busy reports whether a copy is reading the buffer.
func (u *Upload) Busy() bool { return u.busy }

// Send copies what is new in host, the stream's bytes from an index on, unless the upload is busy. It calls done once
// they have arrived.
func (u *Upload) Send(index int64, host []byte, done func()) {
	if !u.busy && index+int64(len(host)) > u.Arrived() {
		u.Append([][]byte{host[u.Arrived()-index:]}, done)
	}
}

// Append copies the stream's next bytes, which lie in several parts, and calls done once all have arrived. The upload must
// not be busy.
func (u *Upload) Append(parts [][]byte, done func()) {
	var bytes int64
	for _, part := range parts {
		bytes += int64(len(part))
	}
	ex, ring, end := u.stream.executor, &u.stream.ring, u.Arrived()+bytes
	if !ring.fits(end) {
		u.slide(end)
	}
	if ex.Err() != nil {
		return
	}
	to, seconds := ring.at(u.Arrived()), 0.0
	queueOn := func(w *worker) {
		seconds = w.timed(func() {
			for _, part := range parts {
				w.queue.Upload(to, part)
				to = to.Plus(int64(len(part)))
			}
		})
	}
	finish := func(err error) {
		if u.busy = false; err != nil {
			ex.fail(err)
			return
		}
		ring.held.Hi = end
		u.stream.made.Add(bytes, seconds)
		report.Counters.BytesUp.Add(bytes)
		done()
	}
	if bytes <= device.SmallUpload {
		queueOn(ex.own)
		finish(ex.Err())
		return
	}
	u.busy = true
	ex.start(&task{after: u.writable, finish: finish, run: func(w *worker) {
		u.buffer.Pin(ex.device)
		queueOn(w)
		w.wait()
	}})
}

// slide makes room in the ring. Queued kernels still read it, so it moves to its spare memory, which those before the
// last slide read.
func (u *Upload) slide(end int64) {
	ex, ring := u.stream.executor, &u.stream.ring
	spare := ring.spare
	if !ex.info.Synchronous && ring.capacity > 0 {
		defer RingRefs{ring.share()}.Retain().Release()
	}
	u.stream.reserve(end)
	u.slides[0], u.slides[1] = u.slides[1], u.slides[0]
	ex.queue.Mark(u.slides[0])
	if u.writable = u.slides[0]; spare != nil && ring.ref == spare && !ex.options.Poison {
		u.writable = u.slides[1]
	}
}

func (u *Upload) close() {
	for _, event := range u.slides {
		if event != nil {
			event.Close()
		}
	}
}

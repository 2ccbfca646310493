package run

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"slices"
	"sync"

	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

//go:embed gather.cu
var gatherText string

// MaxGathered bounds the bytes of one stream in a delivery. More are worth a download of their own.
const MaxGathered = 64 << 10

// prefetched is the bytes of a stream that have come down before their reader asked.
type prefetched struct {
	sync.Mutex
	bytes.Buffer
}

// ReadPrefetched fills the start of host from what has been delivered, and returns the rest. It is safe for concurrent use.
func (s *Stream) ReadPrefetched(host []byte) []byte {
	s.prefetched.Lock()
	defer s.prefetched.Unlock()
	count := copy(host, s.prefetched.Next(len(host)))
	report.Counters.BytesDown.Add(int64(count))
	return host[count:]
}

// PrepareGather compiles what Deliver needs.
func (m *Executor) PrepareGather() (err error) {
	m.gather, err = compile.Load(m.device, plan.Standalone(kernel.File{Name: "gather", Text: gatherText}, m.gatherLanes()))
	return err
}

func (m *Executor) gatherLanes() int { return min(m.info.MaxLanes, 256) }

// GatherDownloads brings down, in one copy, what has been launched of those exported streams that have little of it.
func (m *Executor) GatherDownloads(streams []*Stream) {
	var due []*Stream
	total := int64(0)
	for _, s := range streams {
		if bytes := s.Bytes() - s.taken; bytes > 0 && bytes <= MaxGathered {
			due, total = append(due, s), total+bytes
		}
	}
	crate := m.heap.fit(&m.deviceStaging, total)
	if due == nil || m.Err() != nil {
		return
	}
	m.args = m.args[:0]
	to := crate
	for _, s := range due {
		bytes := s.Bytes() - s.taken
		for _, word := range []uint64{uint64(s.ring.at(s.taken)), uint64(to), uint64(bytes)} {
			m.args = binary.LittleEndian.AppendUint64(m.args, word)
		}
		to = to.Plus(bytes)
	}
	m.queue.Launch(m.gather.Code, device.Grid{Groups: 1, Lanes: m.gatherLanes(), Jobs: len(due)}, 1, m.args)
	m.count(1)
	m.hostStaging = slices.Grow(m.hostStaging[:0], int(total))
	all := m.hostStaging[:total]
	seconds := m.timed(m.queue, func() { m.queue.Download(all, crate) })
	if m.Err() != nil {
		return
	}
	for _, s := range due {
		bytes := s.Discard()
		s.fetched.Add(bytes, seconds/float64(len(due)))
		s.prefetched.Lock()
		s.prefetched.Write(all[:bytes])
		s.prefetched.Unlock()
		all = all[bytes:]
	}
}

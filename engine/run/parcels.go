package run

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"slices"
	"sync"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

//go:embed parcels.cu
var parcelsText string

// LargestParcel bounds the bytes of one stream in a delivery. More are worth a download of their own.
const LargestParcel = 64 << 10

// parcel is the bytes of a stream that have come down before their reader asked.
type parcel struct {
	sync.Mutex
	bytes.Buffer
}

// Unpack fills the start of host from what has been delivered, and returns the rest. It is safe for concurrent use.
func (s *Stream) Unpack(host []byte) []byte {
	s.parcel.Lock()
	defer s.parcel.Unlock()
	count := copy(host, s.parcel.Next(len(host)))
	Counters.BytesDown.Add(int64(count))
	return host[count:]
}

// PrepareDeliveries compiles what Deliver needs.
func (m *Machine) PrepareDeliveries() (err error) {
	m.packer, err = Load(m.device, plan.Standalone(kernel.File{Name: "parcels", Text: parcelsText}, m.packerLanes()))
	return err
}

func (m *Machine) packerLanes() int { return min(m.info.MaxLanes, 256) }

// Deliver brings down, in one copy, what has been launched of those exported streams that have little of it.
func (m *Machine) Deliver(streams []*Stream) {
	var due []*Stream
	total := int64(0)
	for _, s := range streams {
		if bytes := s.Bytes() - s.taken; bytes > 0 && bytes <= LargestParcel {
			due, total = append(due, s), total+bytes
		}
	}
	crate := m.heap.fit(&m.crate, total)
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
	m.queue.Launch(m.packer.Code, device.Grid{Groups: 1, Lanes: m.packerLanes(), Jobs: len(due)}, 1, m.args)
	m.count(1)
	m.dock = slices.Grow(m.dock[:0], int(total))
	all := m.dock[:total]
	seconds := m.timed(m.queue, func() { m.queue.Download(all, crate) })
	if m.Err() != nil {
		return
	}
	for _, s := range due {
		bytes := s.Discard()
		s.fetched.add(bytes, seconds/float64(len(due)))
		s.parcel.Lock()
		s.parcel.Write(all[:bytes])
		s.parcel.Unlock()
		all = all[bytes:]
	}
}

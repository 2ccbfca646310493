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

// MaxGathered bounds the bytes that GatherDownloads takes from one stream. More are worth a download of their own.
const MaxGathered = 64 << 10

// prefetched is the bytes of a stream that GatherDownloads has brought down, and their reader has not yet taken.
type prefetched struct {
	sync.Mutex
	bytes.Buffer
}

// ReadPrefetched fills the start of host with prefetched bytes, and returns the rest. It is safe for concurrent use.
func (s *Stream) ReadPrefetched(host []byte) []byte {
	s.prefetched.Lock()
	defer s.prefetched.Unlock()
	count := copy(host, s.prefetched.Next(len(host)))
	report.Counters.BytesDown.Add(int64(count))
	return host[count:]
}

// PrepareGather compiles the kernel of GatherDownloads.
func (ex *Executor) PrepareGather() (err error) {
	ex.gather, err = compile.Load(ex.device, plan.Standalone(kernel.File{Name: "gather", Text: gatherText}, ex.gatherLanes()))
	return err
}

func (ex *Executor) gatherLanes() int { return min(ex.info.MaxLanes, 256) }

// GatherDownloads prefetches, in one copy, the new bytes of each exported stream that has at most MaxGathered.
func (ex *Executor) GatherDownloads(streams []*Stream) {
	var due []*Stream
	total := int64(0)
	for _, s := range streams {
		if bytes := s.Bytes() - s.taken; bytes > 0 && bytes <= MaxGathered {
			due, total = append(due, s), total+bytes
		}
	}
	staging := ex.heap.fit(&ex.deviceStaging, total)
	if due == nil || ex.Err() != nil {
		return
	}
	ex.args = ex.args[:0]
	to := staging
	for _, s := range due {
		bytes := s.Bytes() - s.taken
		for _, word := range []uint64{uint64(s.ring.at(s.taken)), uint64(to), uint64(bytes)} {
			ex.args = binary.LittleEndian.AppendUint64(ex.args, word)
		}
		to = to.Plus(bytes)
	}
	ex.queue.Launch(ex.gather.Code, device.Grid{Groups: 1, Lanes: ex.gatherLanes(), Jobs: len(due)}, 1, ex.args)
	ex.count(1)
	ex.hostStaging = slices.Grow(ex.hostStaging[:0], int(total))
	all := ex.hostStaging[:total]
	seconds := ex.timed(ex.queue, func() { ex.queue.Download(all, staging) })
	if ex.Err() != nil {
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

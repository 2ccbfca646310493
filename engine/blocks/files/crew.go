package files

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A thread takes pieceBytes at a time, and is not woken for less than threadBytes.
	pieceBytes, threadBytes = 256 << 10, 1 << 20
	// A job of hurriedBytes means that the file is what the flowgraph waits for, so the next will follow at once. The
	// threads then poll for a while, because waking them all takes nearly as long as such a job.
	hurriedBytes, pollTime = 8 << 20, 250 * time.Microsecond
)

// mostThreads leaves some cores to the scheduler. One thread copies a cached file at a tenth of a GPU's link.
var mostThreads = int64(min(max(runtime.GOMAXPROCS(0)*5/8, 2), 12))

// crew is the threads that share one file's copies. They end when there is no work.
type crew struct {
	job     atomic.Pointer[job]
	helpers atomic.Int64
}

// job is one copy between memory and a file.
type job struct {
	memory []byte
	at     int64
	move   func(piece []byte, at int64) (int, error)
	// taken counts the bytes that threads have begun, and moved those that they are done with.
	taken, moved atomic.Int64
	done         sync.WaitGroup
	failure      atomic.Pointer[error]
}

// share has each piece of memory moved from or to its place in a file, and returns once all are. Only one goroutine
// calls it at a time.
func (c *crew) share(memory []byte, at int64, move func(piece []byte, at int64) (int, error)) error {
	if len(memory) == 0 {
		return nil
	}
	j, bytes := &job{memory: memory, at: at, move: move}, int64(len(memory))
	j.done.Add(1)
	c.job.Store(j)
	for range min(bytes/threadBytes, mostThreads) - 1 - c.helpers.Load() {
		c.helpers.Add(1)
		go c.help()
	}
	j.work()
	j.poll(func() bool { return j.moved.Load() == bytes })
	j.done.Wait()
	if err := j.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *crew) help() {
	defer c.helpers.Add(-1)
	for {
		j := c.job.Load()
		if j.work(); !j.poll(func() bool { return c.job.Load() != j }) {
			return
		}
	}
}

// work moves pieces until none is left to begin.
func (j *job) work() {
	bytes := int64(len(j.memory))
	for {
		from := j.taken.Add(pieceBytes) - pieceBytes
		if from >= bytes {
			return
		}
		piece := j.memory[from:min(from+pieceBytes, bytes)]
		if _, err := j.move(piece, j.at+from); err != nil {
			j.failure.CompareAndSwap(nil, &err)
		}
		if j.moved.Add(int64(len(piece))) == bytes {
			j.done.Done()
		}
	}
}

// poll reports whether a condition holds, or in a hurry comes to hold soon.
func (j *job) poll(condition func() bool) bool {
	for began := time.Now(); !condition(); {
		if len(j.memory) < hurriedBytes || time.Since(began) > pollTime {
			return false
		}
	}
	return true
}

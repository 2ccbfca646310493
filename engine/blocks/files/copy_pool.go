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
	// A transfer of pollBytes means that the file is the bottleneck, so the next will follow at once. The threads then spin
	// for up to pollTime, because waking them all takes nearly as long as such a transfer.
	pollBytes, pollTime = 8 << 20, 250 * time.Microsecond
)

// maxThreads leaves some cores to the scheduler. One thread copies a cached file at a tenth of a GPU's PCIe bandwidth.
var maxThreads = int64(min(max(runtime.GOMAXPROCS(0)*5/8, 2), 12))

// copyPool spreads one file's reads or writes over several threads. They exit when there is no work.
type copyPool struct {
	current atomic.Pointer[transfer]
	helpers atomic.Int64
}

// transfer is one copy between memory and a file.
type transfer struct {
	memory []byte
	at     int64
	move   func(piece []byte, at int64) (int, error)
	// taken counts the bytes that threads have claimed, and moved those that they have finished.
	taken, moved atomic.Int64
	done         sync.WaitGroup
	failure      atomic.Pointer[error]
}

// run calls move on each piece of memory, in parallel, and returns when all are done. at is the file offset of the first
// byte. Only one goroutine may call it at a time.
func (p *copyPool) run(memory []byte, at int64, move func(piece []byte, at int64) (int, error)) error {
	if len(memory) == 0 {
		return nil
	}
	t, bytes := &transfer{memory: memory, at: at, move: move}, int64(len(memory))
	t.done.Add(1)
	p.current.Store(t)
	for range min(bytes/threadBytes, maxThreads) - 1 - p.helpers.Load() {
		p.helpers.Add(1)
		go p.help()
	}
	t.work()
	t.poll(func() bool { return t.moved.Load() == bytes })
	t.done.Wait()
	if err := t.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (p *copyPool) help() {
	defer p.helpers.Add(-1)
	for {
		t := p.current.Load()
		if t.work(); !t.poll(func() bool { return p.current.Load() != t }) {
			return
		}
	}
}

// work claims and moves pieces until none is left.
func (t *transfer) work() {
	bytes := int64(len(t.memory))
	for {
		from := t.taken.Add(pieceBytes) - pieceBytes
		if from >= bytes {
			return
		}
		piece := t.memory[from:min(from+pieceBytes, bytes)]
		if _, err := t.move(piece, t.at+from); err != nil {
			t.failure.CompareAndSwap(nil, &err)
		}
		if t.moved.Add(int64(len(piece))) == bytes {
			t.done.Done()
		}
	}
}

// poll reports whether a condition holds. For a large transfer it spins for up to pollTime before it says no.
func (t *transfer) poll(condition func() bool) bool {
	for began := time.Now(); !condition(); {
		if len(t.memory) < pollBytes || time.Since(began) > pollTime {
			return false
		}
	}
	return true
}

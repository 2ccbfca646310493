package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// share is the least work for which another core is woken, and about how much a core claims at once.
const share = 100 * time.Microsecond

// cores is read as the program starts, before capi raises GOMAXPROCS for its callers' threads.
var cores = runtime.GOMAXPROCS(0)

// cost is the nanoseconds that one index of some kind of loop last took, or 0 before the first.
type cost struct{ atomic.Int64 }

// loop is work whose indices are claimed in runs, by its caller and by any cores that are free.
type loop struct {
	work       func(first, end int64)
	count, run int64
	next       atomic.Int64
	// left counts the indices that are not done, and busy the nanoseconds that the others took.
	left sync.WaitGroup
	busy atomic.Int64
}

// pool returns where loops ask for help. All the process's launches share it, so together they use each core once.
var pool = sync.OnceValue(func() chan<- *loop {
	asking := make(chan *loop, 64*cores)
	for range cores - 1 {
		go func() {
			for l := range asking {
				l.help()
			}
		}()
	}
	return asking
})

func (l *loop) help() {
	for first := l.next.Add(l.run) - l.run; first < l.count; first = l.next.Add(l.run) - l.run {
		began, end := time.Now(), min(first+l.run, l.count)
		l.work(first, end)
		l.busy.Add(int64(time.Since(began)))
		l.left.Add(int(first - end))
	}
}

// parallelFor does the work for each index below count, on as many cores as its cost makes worthwhile.
func parallelFor(count int64, each *cost, work func(first, end int64)) {
	l := &loop{work: work, count: count, run: 4}
	if known := each.Load(); known > 0 {
		l.run = max(int64(share)/known, 1)
	}
	l.left.Add(int(count))
	for range min(count/l.run, int64(cores)) - 1 {
		select {
		case pool() <- l:
		default:
		}
	}
	l.help()
	l.left.Wait()
	each.Store(max(l.busy.Load()/max(count, 1), 1))
}

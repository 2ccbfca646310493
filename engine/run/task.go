package run

import (
	"sync"
	"time"

	"gocuda/engine/device"
	"gocuda/engine/report"
)

const (
	// handOver is about what it costs to pass work to another thread and to hear back. Shorter tasks run in the caller.
	handOver = 200 * time.Microsecond
	// inlineBudget bounds how long such tasks may keep one Advance from starting the others.
	inlineBudget = 400 * time.Microsecond
	// The device works on so many batches while the host queues as many more.
	watchEvery = 2
)

// task is work that would keep the executor's caller waiting: a copy, a launch whose results the host needs, or
// anything that the CPU computes.
type task struct {
	// run has a worker to itself, and must touch nothing that the executor may change meanwhile.
	run func(*worker)
	// finish has the executor, and is told the worker's error.
	finish func(error)
	// hold, if set, keeps the memory that run reads in place until release is called.
	hold func() (release func())
	// cost predicts the time from the size. A task without one always gets a thread.
	cost *cost
	size int64
	// after, if set, is all that run must wait for. Otherwise that is all the work on the executor's queue.
	after device.Event

	worker  *worker
	release func()
	// batch is the last of the executor's batches that is done once the task is.
	batch   int64
	elapsed time.Duration
}

// cost is the time that the last task of some kind took, and its size.
type cost struct {
	elapsed time.Duration
	size    int64
}

func (c cost) expected(size int64) time.Duration {
	if c.size == 0 {
		c = cost{handOver, 1 << 15}
	}
	return time.Duration(float64(c.elapsed) * float64(size) / float64(c.size))
}

// tasks are those of one executor.
type tasks struct {
	// running counts the tasks that have started on other threads, and have not been collected.
	running int
	idle    []*worker
	// inlined is the time that tasks have taken in the caller since the last Advance.
	inlined time.Duration

	// A batch is the launches that one Advance puts on the executor's queue. Of those queued, so many are known to have
	// passed, and so many are awaited by a task.
	queued, awaited, passed int64

	mutex sync.Mutex
	ended []*task
	// signal holds a token whenever ended has a task.
	signal chan struct{}
}

// start runs a task: at once if it is short, and otherwise on a thread and a queue of its own.
func (ex *Executor) start(t *task) {
	if t.after == nil {
		t.batch, ex.awaited = ex.queued, ex.queued
	}
	if ex.isShort(t) {
		t.worker = ex.own
		t.perform()
		ex.inlined += t.elapsed
		ex.end(t)
		return
	}
	if t.worker = ex.idleWorker(); t.worker == nil {
		return
	}
	if t.after == nil {
		t.after = t.worker.event
		ex.queue.Mark(t.after)
	}
	if t.worker.queue.After(t.after); t.hold != nil {
		t.release = t.hold()
	}
	ex.running++
	go func() {
		t.perform()
		ex.mutex.Lock()
		ex.ended = append(ex.ended, t)
		ex.mutex.Unlock()
		select {
		case ex.signal <- struct{}{}:
		default:
		}
		ex.options.Wake()
	}()
}

func (ex *Executor) isShort(t *task) bool {
	if ex.options.Wake == nil || ex.options.Sync || ex.timing {
		return true
	}
	if t.cost == nil {
		return false
	}
	expected := t.cost.expected(t.size)
	return expected < handOver/20 || expected < handOver && ex.inlined < inlineBudget
}

func (ex *Executor) idleWorker() (w *worker) {
	if last := len(ex.idle) - 1; last >= 0 {
		w, ex.idle = ex.idle[last], ex.idle[:last]
		return w
	}
	w, err := newWorker(ex)
	ex.fail(err)
	return w
}

// perform runs a task, and returns once the device has done its part too.
func (t *task) perform() {
	began, w := time.Now(), t.worker
	defer func() {
		if cause := recover(); cause != nil {
			w.fail(report.Panicked(cause))
		}
		if w.Err() != nil {
			_ = w.queue.Drain() // copies may still be using the host's memory
		}
		t.elapsed = time.Since(began)
	}()
	t.run(w)
}

func (ex *Executor) end(t *task) {
	if t.cost != nil {
		*t.cost = cost{t.elapsed, t.size}
	}
	if t.release != nil {
		t.release()
	}
	if t.worker != ex.own {
		ex.running, ex.idle = ex.running-1, append(ex.idle, t.worker)
	}
	ex.passed = max(ex.passed, t.batch)
	t.finish(t.worker.Err())
}

// Collect takes note of the tasks that have ended.
func (ex *Executor) Collect() {
	if ex.running == 0 {
		return
	}
	ex.mutex.Lock()
	ended := ex.ended
	ex.ended = nil
	ex.mutex.Unlock()
	for _, t := range ended {
		ex.end(t)
	}
}

// Idle reports whether no task is running.
func (ex *Executor) Idle() bool { return ex.running == 0 }

// Await advances until a condition holds, or nothing more can happen.
func (ex *Executor) Await(condition func() bool) {
	for ex.Collect(); !condition(); ex.Collect() {
		if ex.Advance(); condition() || ex.Idle() {
			return
		}
		<-ex.signal
	}
}

// awaitTasks returns once none is running.
func (ex *Executor) awaitTasks() {
	for ex.Collect(); !ex.Idle(); ex.Collect() {
		<-ex.signal
	}
}

// Saturated reports whether the device has so many batches queued that more would only add delay.
func (ex *Executor) Saturated() bool { return ex.queued-ex.passed >= 2*watchEvery }

// Watch has a task wait for the batches that none waits for yet, so that Saturated comes to know of their end. Where
// downloads keep up with the launches, it has nothing to do.
func (ex *Executor) Watch() {
	if ex.queued-ex.awaited >= watchEvery && ex.Err() == nil {
		ex.start(&task{run: (*worker).wait, finish: ex.fail})
	}
}

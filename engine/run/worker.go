package run

import (
	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// worker is what a task needs to itself: a queue, and scratch memory on the device and the host. The executor's own
// worker has the executor's queue.
type worker struct {
	// Of the executor, a worker reads only what never changes.
	executor *Executor
	queue    device.Queue
	event    device.Event
	heap     *heap
	// args is reused by every launch.
	args []byte
	// results holds what kernels leave for the host: the seams of loops, and the counts of sparse stages.
	results kernel.Buffer
	staging staging
	cpu     *cpuFallback // nil until a job has run there
	err     error
}

func newWorker(ex *Executor) (*worker, error) {
	queue, err := ex.device.NewQueue()
	if err != nil {
		return nil, err
	}
	w := &worker{executor: ex, queue: queue}
	if w.event, err = ex.device.NewEvent(); err != nil {
		queue.Close()
		return nil, err
	}
	w.heap = newHeap(ex.device, queue, ex.options.Poison, w.fail)
	return w, nil
}

func (w *worker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Err returns the worker's first failure.
func (w *worker) Err() error {
	w.fail(w.queue.Err())
	return w.err
}

// wait returns once all the worker's queued work is done.
func (w *worker) wait() {
	w.queue.Mark(w.event)
	w.fail(w.event.Wait())
}

// launch queues jobs that have one kernel.
func (w *worker) launch(k *compile.Kernel, grid device.Grid, passes int, jobs []plan.Job) {
	w.args, grid.Jobs = plan.Pack(w.args[:0], jobs, passes), len(jobs)
	w.queue.Launch(k.Code, grid, passes, w.args)
	w.count(passes)
}

func (w *worker) count(launches int) {
	w.executor.Launches.Add(int64(launches))
	report.Counters.Launches.Add(int64(launches))
}

// timed makes a call that queues work. It returns the device's seconds for that work, or 0 without Timing.
func (w *worker) timed(call func()) float64 {
	if w.executor.timing {
		return w.queue.Time(call)
	}
	call()
	return 0
}

// close waits for the device, and releases all that the worker holds.
func (w *worker) close() {
	w.queue.Close()
	w.event.Close()
	w.heap.close()
	w.staging.release()
	if w.cpu != nil {
		w.cpu.heap.queue.Close()
		w.cpu.heap.close()
	}
}

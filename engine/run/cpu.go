package run

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
)

// cpuFallback runs jobs on the CPU for an executor on another device: serial loops, and stages that the device is unfit for.
type cpuFallback struct {
	heap *heap
	// tables are those of the last run, kept in case the next has the same.
	tables []*table
}

func (w *worker) openCPU() *cpuFallback {
	if cpu := w.executor.options.CPU; w.cpu == nil {
		queue, err := cpu.NewQueue()
		if w.fail(err); err == nil {
			w.cpu = &cpuFallback{heap: newHeap(cpu, queue, false, w.fail)}
		}
	}
	return w.cpu
}

// records returns the parameter records of some epochs, with their tables in the CPU's heap.
func (c *cpuFallback) records(some epochs) (records [][]byte) {
	for _, e := range some {
		record, tables := c.heap.record(e.from, e.form)
		records, c.tables = append(records, record), append(c.tables, tables...)
	}
	c.heap.sendSheet()
	return records
}

// transfer is the bytes behind one of a job's addresses, and which way they are copied.
type transfer struct {
	addr  *device.Addr
	bytes kernel.Span
	way   direction
}

type direction int

const (
	toCPU direction = iota
	toDevice
	neither
)

// transfers returns all the memory of a job, given the spans of its streams.
func (s *stage) transfers(job *plan.Job, spans []kernel.Span, early bool, scratch int64, marks int) (all []transfer) {
	add := func(addr *device.Addr, bytes kernel.Span, way direction) {
		if !bytes.Empty() {
			all = append(all, transfer{addr, bytes, way})
		}
	}
	for i := range job.Rings {
		add(&job.Rings[i], spans[i], toCPU)
	}
	for i, in := range s.LookingBack {
		size, history := in.Op.In[in.Port].Type.Size, &job.Histories[i]
		if !early {
			history.Len = 0
		}
		if add(&history.Addr, kernel.Span{Hi: history.Len * size}, toCPU); job.Saves == i+1 {
			add(&job.Out, kernel.Span{Hi: job.Span.Len() * size}, toDevice)
		}
	}
	if job.Saves > 0 {
		return all
	}
	out := kernel.Span{Lo: s.storedBytes(s.root, job.Span.Lo), Hi: s.storedBytes(s.root, job.Span.Hi)}
	if s.sparseRow() > 0 {
		out = kernel.Span{Hi: s.mostPacked(job)}
	}
	for i := range job.Ways {
		add(&job.Ways[i], out, toDevice)
	}
	if job.Ways == nil {
		add(&job.Out, out, toDevice)
	}
	if tiling := s.form.Tiling; tiling != nil {
		in, out := tiling.State, tiling.State
		if tiling.Sparse > 0 {
			in, out = min(int64(marks), 1)*countBytes(marks), countBytes(marks)
		}
		add(&job.StateIn, kernel.Span{Hi: in}, toCPU)
		add(&job.StateOut, kernel.Span{Hi: out}, toDevice)
		add(&job.Scratch, kernel.Span{Hi: max(tiling.Scratch, scratch)}, neither)
	}
	return all
}

// runOnCPU copies the memory of some jobs to the host, with at least so much scratch for each, calls run, and copies the
// results back. The CPU works in the staging memory itself.
func (w *worker) runOnCPU(jobs []job, scratch int64, run func(q device.Queue, jobs []plan.Job)) {
	c := w.openCPU()
	if w.fail(jobs[0].stage.cpuErr); w.Err() != nil {
		return
	}
	var transfers []transfer
	local, last := make([]plan.Job, len(jobs)), c.tables
	c.tables = nil
	for i, j := range jobs {
		s, own := j.stage, &local[i]
		*own = j.Job
		own.Rings, own.Ways, own.Histories, own.Records = slices.Clone(j.Rings), slices.Clone(j.Ways), slices.Clone(j.Histories), nil
		spans := make([]kernel.Span, len(s.streams))
		early := s.trace(spans, own, false, func(op, port int, out kernel.Span) kernel.Span { return j.epochs[op].footprint(port, out, false) })
		for op, all := range j.epochs {
			own.Records = append(own.Records, c.records(all.within(spans[len(s.Reads)+op])))
		}
		transfers = append(transfers, s.transfers(own, spans, early, scratch, len(j.marks))...)
	}
	for _, t := range last {
		c.heap.release(t)
	}

	// The transfers of each direction lie together, each aligned as on the device.
	slices.SortStableFunc(transfers, func(a, b transfer) int { return int(a.way - b.way) })
	var pieces [neither + 1][]piece
	size := int64(0)
	for _, t := range transfers {
		aligned := t.bytes.Rows(ringAlignment).Times(ringAlignment)
		origin := size - aligned.Lo
		pieces[t.way] = append(pieces[t.way], piece{t.addr.Plus(t.bytes.Lo), origin + t.bytes.Lo, t.bytes.Len()})
		*t.addr, size = device.Addr(origin), size+aligned.Len()
	}
	base := device.HostAddr(w.stage(size))
	for _, t := range transfers {
		*t.addr += base
	}
	if w.readBack(pieces[toCPU]...); w.Err() != nil {
		return
	}
	run(c.heap.queue, local)
	w.fail(c.heap.queue.Err())
	w.writeBack(pieces[toDevice])
}

// runUnfit runs on the CPU a job that the device is unfit for.
func (w *worker) runUnfit(j job) {
	s, mail := j.stage, int64(0)
	if s.form.Tiling != nil {
		mail = s.form.Tiling.MailBytes(j.Span.Len())
	}
	w.runOnCPU([]job{j}, mail, func(q device.Queue, jobs []plan.Job) {
		if s.form.Call != nil {
			w.count(s.form.Call(q, s.batch(jobs[0])))
			return
		}
		if mail > 0 {
			q.Fill(jobs[0].Scratch, 0, mail)
		}
		groups, passes := s.form.Tiling.Grid(j.Span.Len())
		q.Launch(s.cpuKernel.Code, device.Grid{Groups: groups, Lanes: 1, Jobs: 1}, passes, plan.Pack(nil, jobs, passes))
		w.count(passes)
	})
}

// runOnCores runs uncut loops on the CPU, side by side, and advances their states.
func (w *worker) runOnCores(runs []*loopRun) {
	var jobs []job
	var requests [][]byte
	var scratch int64
	for _, r := range runs {
		request := r.request(1)
		jobs, requests = append(jobs, r.job), append(requests, request)
		scratch = max(scratch, int64(len(request))+r.replyBytes()+r.scratchBytes())
		report.Counters.SerialSteps.Add(r.steps())
	}
	w.runOnCPU(jobs, scratch, func(q device.Queue, jobs []plan.Job) {
		for i, r := range runs {
			j := &jobs[i]
			j.StateIn = j.Scratch.Plus(r.scratchBytes())
			j.StateOut = j.StateIn.Plus(int64(len(requests[i])))
			q.Upload(j.StateIn, requests[i])
		}
		q.Launch(runs[0].stage.cpuKernel.Code, device.Grid{Groups: 1, Lanes: 1, Jobs: len(jobs)}, 1, plan.Pack(nil, jobs, 1))
		for i, r := range runs {
			q.Download(bytesOf(r.state), jobs[i].StateOut)
		}
	})
}

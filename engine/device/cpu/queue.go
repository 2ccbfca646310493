package cpu

// typedef void (*stage_function)(const void *args, long long pass, int group, int job);
//
// static void run_groups(void *stage, const void *args, int pass, int groups, long first, long end) {
//   for (long i = first; i < end; i++) ((stage_function)stage)(args, pass, i % groups, i / groups);
// }
import "C"

import (
	"time"
	"unsafe"

	"gocuda/engine/device"
)

// queue is synchronous: each call returns when its work is done.
type queue struct{ err error }

type event struct{ err error }

func (e *event) Wait() error { return e.err }
func (*event) Close()        {}

func (q *queue) Upload(dst device.Addr, src []byte) {
	if q.err == nil {
		copy(memory(dst, int64(len(src))), src)
	}
}

func (q *queue) Download(dst []byte, src device.Addr) {
	if q.err == nil {
		copy(dst, memory(src, int64(len(dst))))
	}
}

func (q *queue) Copy(dst, src device.Addr, bytes int64) { q.Upload(dst, memory(src, bytes)) }

func (q *queue) Fill(dst device.Addr, value byte, bytes int64) {
	if q.err != nil || bytes == 0 {
		return
	}
	filled := memory(dst, bytes)
	filled[0] = value
	for done := 1; done < len(filled); done *= 2 {
		copy(filled[done:], filled[:done])
	}
}

func (q *queue) Launch(k device.Kernel, grid device.Grid, passes int, args []byte) {
	code := k.(loaded)
	for pass := 0; pass < passes && q.err == nil; pass++ {
		each := code.groupCost
		if grid.Long {
			each = &cost{}
			each.Store(int64(share))
		}
		parallelFor(int64(grid.Groups*grid.Jobs), each, func(first, end int64) {
			C.run_groups(code.stage, unsafe.Pointer(&args[0]), C.int(pass), C.int(grid.Groups), C.long(first), C.long(end))
		})
	}
}

func (*queue) Time(call func()) float64 {
	began := time.Now()
	call()
	return time.Since(began).Seconds()
}

func (q *queue) Mark(e device.Event) { e.(*event).err = q.err }
func (*queue) After(device.Event)    {}
func (q *queue) Drain() error        { return q.err }
func (q *queue) Err() error          { return q.err }
func (*queue) Close()                {}

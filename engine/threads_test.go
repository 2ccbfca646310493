package engine

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/report"
)

// lazyDevice does each piece of work as late as a GPU may: when something waits for it. So an upload overtakes the
// kernels of another queue, unless an event holds it back.
type lazyDevice struct {
	device.Device
	sync.Mutex
	pins [][]byte
}

func (d *lazyDevice) Info() device.Info {
	info := d.Device.Info()
	info.Synchronous = false
	return info
}

func (d *lazyDevice) Pin(host []byte) func() {
	d.Lock()
	defer d.Unlock()
	d.pins = append(d.pins, host)
	return func() {}
}

func (d *lazyDevice) pinned(host []byte) bool {
	d.Lock()
	defer d.Unlock()
	return slices.ContainsFunc(d.pins, func(pin []byte) bool {
		return uintptr(unsafe.Pointer(&host[0]))-uintptr(unsafe.Pointer(&pin[0])) < uintptr(len(pin))
	})
}

func (d *lazyDevice) NewQueue() (device.Queue, error) {
	q, err := d.Device.NewQueue()
	return &lazyQueue{Queue: q, device: d}, err
}

func (d *lazyDevice) NewEvent() (device.Event, error) { return &lazyEvent{}, nil }

type lazyQueue struct {
	device.Queue
	device *lazyDevice
	work   []func()
	done   int
}

// lazyEvent stands for so many pieces of a queue's work.
type lazyEvent struct {
	queue  *lazyQueue
	pieces int
}

func (e lazyEvent) catchUp() {
	for q := e.queue; q.done < e.pieces; q.done++ {
		q.work[q.done]()
	}
}

func (e lazyEvent) Wait() error {
	if e.queue != nil {
		e.queue.device.Lock()
		defer e.queue.device.Unlock()
		e.catchUp()
	}
	return nil
}

func (lazyEvent) Close() {}

func (q *lazyQueue) later(work func()) {
	q.device.Lock()
	defer q.device.Unlock()
	q.work = append(q.work, work)
}

func (q *lazyQueue) Upload(dst device.Addr, src []byte) {
	if len(src) > 0 && !q.device.pinned(src) {
		src = slices.Clone(src)
	}
	q.later(func() { q.Queue.Upload(dst, src) })
}

func (q *lazyQueue) Download(dst []byte, src device.Addr) {
	if q.later(func() { q.Queue.Download(dst, src) }); !q.device.pinned(dst) {
		q.Close()
	}
}

func (q *lazyQueue) Copy(dst, src device.Addr, bytes int64) {
	q.later(func() { q.Queue.Copy(dst, src, bytes) })
}

func (q *lazyQueue) Fill(dst device.Addr, value byte, bytes int64) {
	q.later(func() { q.Queue.Fill(dst, value, bytes) })
}

func (q *lazyQueue) Launch(k device.Kernel, grid device.Grid, passes int, args []byte) {
	args = slices.Clone(args)
	q.later(func() { q.Queue.Launch(k, grid, passes, args) })
}

func (q *lazyQueue) end() lazyEvent {
	q.device.Lock()
	defer q.device.Unlock()
	return lazyEvent{q, len(q.work)}
}

func (q *lazyQueue) Mark(e device.Event)  { *e.(*lazyEvent) = q.end() }
func (q *lazyQueue) After(e device.Event) { q.later((*e.(*lazyEvent)).catchUp) }
func (q *lazyQueue) Drain() error         { return q.end().Wait() }
func (q *lazyQueue) Close()               { _ = q.Drain() }

// inThreads calls each block, and each of some other functions, from a thread of its own until the outputs are whole.
func (r *rig) inThreads(whole func() bool, others ...func()) {
	var over atomic.Bool
	var all sync.WaitGroup
	r.counts = new(sync.Mutex)
	for _, p := range r.parts {
		others = append(others, func() {
			r.counts.Lock()
			defer r.counts.Unlock()
			r.step(p)
		})
	}
	for _, call := range others {
		all.Add(1)
		go func() {
			defer all.Done()
			for ; !over.Load(); runtime.Gosched() {
				call()
			}
		}()
	}
	assert.Eventually(r, func() bool {
		r.counts.Lock()
		defer r.counts.Unlock()
		return whole()
	}, 2*time.Minute, time.Millisecond)
	over.Store(true)
	all.Wait()
	r.counts = nil
}

// placer returns a function that places a block on a device. Where that has live values, a meddler that sets them is added.
func (r *rig) placer(d device.Device, meddlers *[]func()) func(name string, fixed, live family.Values, in *wire) *part {
	return func(name string, fixed, live family.Values, in *wire) *part {
		p := r.place(example{name, fixed}.on(r.T, d), in)
		if live != nil {
			*meddlers = append(*meddlers, func() { assert.NoError(r, p.Set(live)) })
		}
		return p
	}
}

// Each setter gives the value that is there already, so every order of the threads has the same right answer.
func TestThreadsAndALazyDeviceChangeNoSample(t *testing.T) {
	for _, stations := range []int{2, 8} {
		r, d := newRig(t, ""), &lazyDevice{Device: cpu.New(0)}
		r.largest = 1000
		x := r.noise(120_000)
		source := r.source(x)
		var taps [][]float64
		var ends []*wire
		var meddlers []func()
		add := r.placer(d, &meddlers)
		for i := range stations {
			taps = append(taps, r.taps(20+i))
			gain, shape := family.Values{"k": number(1)}, family.Values{"taps": list(taps[i]...)}
			scaled := add("multiply_const_ff", gain, gain, source)
			filter := add("fir_filter_fff", family.Values{"decimation": number(3), "taps": shape["taps"]}, shape, scaled.out())
			ends = append(ends, add("single_pole_iir_filter_ff", family.Values{"alpha": number(1)}, nil, filter.out()).out())
		}
		probe := add("probe_signal_f", nil, nil, source)
		meddlers = append(meddlers, func() {
			_, err := probe.Get("level")
			assert.NoError(t, err)
		})
		r.start()
		next, faults := 0, report.FaultCount()
		r.inThreads(func() bool {
			return !slices.ContainsFunc(ends, func(w *wire) bool { return w.written < int64(len(x)/3) })
		}, func() {
			meddlers[next%len(meddlers)]()
			next++
			time.Sleep(100 * time.Microsecond)
		})
		for i, end := range ends {
			assertClose(t, convolve(x, taps[i], 3), end.floats())
		}
		require.Equal(t, faults, report.FaultCount())
	}
}

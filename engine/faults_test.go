package engine

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/pkg/errors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/report"
)

var errInjected = errors.New("an injected fault")

// faultyDevice fails at the chosen call of one kind. If it is lost, so does every call after that.
type faultyDevice struct {
	device.Device
	kind         string
	calls, fatal int
	lost         bool
	// held counts the allocations, pins, queues and events that have not been released.
	held int
}

func (d *faultyDevice) struck() bool { return d.fatal > 0 && d.calls >= d.fatal }

func (d *faultyDevice) call(kind string) error {
	if kind == d.kind {
		d.calls++
	}
	if d.struck() && (d.lost || kind == d.kind && d.calls == d.fatal) {
		return errInjected
	}
	return nil
}

func acquire[T any](d *faultyDevice, kind string, create func() (T, error)) (made T, err error) {
	if err = d.call(kind); err == nil {
		d.held++
		made, err = create()
	}
	return made, err
}

func (d *faultyDevice) Alloc(bytes int64) (device.Addr, error) {
	return acquire(d, "alloc", func() (device.Addr, error) { return d.Device.Alloc(bytes) })
}

func (d *faultyDevice) Free(addr device.Addr) {
	d.held--
	d.Device.Free(addr)
}

func (d *faultyDevice) Pin([]byte) func() {
	d.held++
	return func() { d.held-- }
}

func (d *faultyDevice) NewQueue() (device.Queue, error) {
	return acquire(d, "create", func() (device.Queue, error) {
		q, err := d.Device.NewQueue()
		return &faultyQueue{Queue: q, device: d}, err
	})
}

func (d *faultyDevice) NewEvent() (device.Event, error) {
	return acquire(d, "create", func() (device.Event, error) { return &faultyEvent{device: d}, nil })
}

type faultyEvent struct {
	device *faultyDevice
	err    error
}

func (e *faultyEvent) Wait() error { return cmp.Or(e.err, e.device.call("wait")) }
func (e *faultyEvent) Close()      { e.device.held-- }

// faultyQueue drops its work from a fault on. As on a GPU, only a wait or a download reveals that a kernel failed.
type faultyQueue struct {
	device.Queue
	device      *faultyDevice
	err, hidden error
}

func (q *faultyQueue) do(kind string, work func()) {
	if q.hidden = cmp.Or(q.hidden, q.device.call(kind)); q.hidden == nil {
		work()
	} else if kind != "launch" {
		q.err = q.hidden
	}
}

func (q *faultyQueue) Upload(dst device.Addr, src []byte) {
	q.do("upload", func() { q.Queue.Upload(dst, src) })
}

func (q *faultyQueue) Download(dst []byte, src device.Addr) {
	q.do("download", func() { q.Queue.Download(dst, src) })
}

func (q *faultyQueue) Copy(dst, src device.Addr, bytes int64) {
	q.do("copy", func() { q.Queue.Copy(dst, src, bytes) })
}

func (q *faultyQueue) Launch(k device.Kernel, grid device.Grid, passes int, args []byte) {
	if q.device.kind == "panic" && q.device.call("panic") != nil {
		panic(errInjected)
	}
	q.do("launch", func() { q.Queue.Launch(k, grid, passes, args) })
}

func (q *faultyQueue) Mark(e device.Event) { e.(*faultyEvent).err = q.hidden }
func (q *faultyQueue) Err() error          { return q.err }
func (q *faultyQueue) Close()              { q.device.held-- }

func (q *faultyQueue) Drain() error {
	q.err = q.hidden
	return q.err
}

// faultyRun runs fused and stored streams, state, a feedback loop, a gate and a change of taps, and returns the outputs.
func faultyRun(t *testing.T, d *faultyDevice, debug string) (outputs [][]float32) {
	r := newRig(t, debug)
	r.mayFinish = true
	add := func(name string, arguments family.Values, x *wire) *part {
		return r.place(example{name, arguments}.on(t, d), x)
	}
	source := r.source(r.noise(30_000))
	gain := add("multiply_const_ff", family.Values{"k": number(2)}, source)
	filter := add("fir_filter_fff", family.Values{"decimation": number(2), "taps": ripple(31)}, gain.out())
	ends := []*part{
		add("single_pole_iir_filter_ff", family.Values{"alpha": number(0.1)}, filter.out()),
		add("agc_ff", nil, filter.out()),
		add("pwr_squelch_ff", family.Values{"db": number(0), "alpha": number(0.1), "gate": number(1)}, source),
	}
	r.start()
	source.written = 6000
	r.drain()
	require.NoError(t, filter.Set(family.Values{"taps": ripple(32)}))
	source.written = 30_000
	r.drain()
	for _, p := range r.parts {
		p.Stop()
	}
	for _, p := range ends {
		outputs = append(outputs, slices.Clone(p.out().floats()))
	}
	return outputs
}

func TestAFaultAtAnyCallEndsTheIslandCleanly(t *testing.T) {
	for _, debug := range []string{"", "wide"} {
		d := &faultyDevice{Device: cpu.New(0)}
		want, runs := faultyRun(t, d, debug), 0
		for _, kind := range []string{"alloc", "create", "upload", "download", "copy", "launch", "wait", "panic"} {
			// Each of the first calls fails once, and then ever fewer, until the run is over before the fault.
			for fatal := 1; fatal == 1 || d.struck(); fatal += 1 + fatal/12 {
				*d, runs = faultyDevice{Device: d.Device, kind: kind, fatal: fatal, lost: fatal%2 == 0}, runs+1
				t.Run(fmt.Sprint(debug, "/", kind, fatal), func(t *testing.T) { assertEndsCleanly(t, d, debug, want) })
			}
		}
		t.Log(runs, "runs")
	}
}

func assertEndsCleanly(t *testing.T, d *faultyDevice, debug string, want [][]float32) {
	known := report.FaultCount()
	var got [][]float32
	assert.Zero(t, counted(func() { got = faultyRun(t, d, debug) }).DeviceBytes)
	assert.Zero(t, d.held)
	faults := report.Faults()
	faults = faults[len(faults)-(report.FaultCount()-known):]
	for i := range want {
		require.LessOrEqual(t, len(got[i]), len(want[i]))
		assertClose(t, want[i][:len(got[i])], got[i])
		assert.True(t, len(got[i]) == len(want[i]) || len(faults) == 1, "a stream ends early, with the faults %q", faults)
	}
	for _, fault := range faults {
		assert.Contains(t, fault, errInjected.Error())
		if d.kind == "alloc" {
			assert.Contains(t, fault, "free some of its memory")
		}
	}
}

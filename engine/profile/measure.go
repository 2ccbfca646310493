package profile

import (
	"math"
	"slices"
	"syscall"
	"time"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/run"
	"gocuda/engine/shape"
)

const (
	// A slow device gets fewer rounds.
	leastRounds, mostRounds, patience = 2, 40, time.Second
	// A processor does a small batch on one core, in its cache. A GPU needs a large one to show its rates.
	smallBatch, largeBatch = 256 << 10, 8 << 20
	// filterTaps are about as many as make a filter's two ways even.
	filterTaps        = 160
	mostTransformCost = 1 << 20
)

// Measure times a device. Host is the CPU.
func Measure(d, host device.Device) (Costs, error) {
	memory, err := syscall.Mmap(-1, 0, largeBatch, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return Costs{}, errors.WithStack(err)
	}
	defer func() { _ = syscall.Munmap(memory) }()
	defer d.Pin(memory)()
	b := bench{device: d, host: host, memory: memory}

	info, bytes := d.Info(), smallBatch
	if info.Wide {
		bytes = largeBatch
	}
	c := Costs{Model: info.Model}
	c.TripSeconds, _ = b.time(shape.Same{}, info, 256)
	trip, step := b.time(shape.Same{}, info, bytes)
	c.CopyRate, c.StepRate = float64(2*bytes)/max(trip-step-c.TripSeconds, trip/4), float64(bytes)/step

	// The filter's batch is what a cheap step does in 100 µs.
	bytes = smallBatch * min(max(int(c.StepRate*100e-6/smallBatch), 1), largeBatch/smallBatch)
	fir := shape.FIR{Decimation: 1, Taps: make([]complex128, filterTaps), Tap: kernel.F32}
	info.TransformCost = mostTransformCost
	_, direct := b.time(fir, info, bytes)
	info.TransformCost = 1
	_, transformed := b.time(fir, info, bytes)
	if b.err != nil {
		return Costs{}, b.err
	}
	// The direct way keeps a near tie, since bursts do not slow it.
	const margin = 1.2
	c.TransformCost = int64(min(math.Ceil(margin*transformed/direct*fir.BreakEven(kernel.CF32)), mostTransformCost))
	return c, nil
}

// bench times shapes on a device, and keeps the first error.
type bench struct {
	device, host device.Device
	memory       []byte
	err          error
}

// time returns the median seconds for a batch of complex samples: from host to host, and of the kernel alone.
func (b *bench) time(s kernel.Shape, info device.Info, bytes int) (trip, kernelAlone float64) {
	if b.err == nil {
		trip, kernelAlone, b.err = b.try(s.Form(kernel.Site{Device: info, In: []kernel.Type{kernel.CF32}, Out: kernel.CF32}), b.memory[:bytes])
	}
	return trip, kernelAlone
}

func (b *bench) try(form kernel.Form, batch []byte) (trip, kernelAlone float64, err error) {
	in := &plan.Op{Out: kernel.U8}
	out := &plan.Op{Owner: "profile", In: []plan.Edge{{From: in, Type: kernel.CF32}}, Out: kernel.CF32, Form: &form, Exported: true}
	ops := []*plan.Op{in, out}
	m, err := run.New(b.device, b.device.Info(), ops, plan.Cut(ops, true), run.Options{CPU: b.host})
	if err != nil {
		return 0, 0, err
	}
	defer m.Close()
	upload, err := m.Upload(in, func(call func()) bool { call(); return m.Err() == nil })
	if err != nil {
		return 0, 0, err
	}
	round := func(launch func()) float64 {
		began := time.Now()
		if err == nil {
			err = upload.Send(upload.Arrived(), batch)
			m.Stream(out).Commit(upload.Arrived() / kernel.CF32.Size)
			launch()
			m.Stream(out).Download(batch)
			m.Drain()
		}
		return time.Since(began).Seconds()
	}
	var trips, kernels []float64
	for began := time.Now(); len(trips) < leastRounds || len(trips) < mostRounds && time.Since(began) < patience; {
		trips = append(trips, round(m.Advance))
		round(func() { kernels = append(kernels, m.Time(m.Advance)) })
	}
	if err == nil {
		err = m.Err()
	}
	if err != nil {
		return 0, 0, err
	}
	return median(trips), median(kernels), nil
}

// median leaves out the first half of the rounds, which grow the rings and wake the device. It is never 0.
func median(seconds []float64) float64 {
	seconds = seconds[len(seconds)/2:]
	slices.Sort(seconds)
	return max(seconds[len(seconds)/2], 1e-8)
}

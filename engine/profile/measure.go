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
	minRounds, maxRounds, timeLimit = 2, 40, time.Second
	// A CPU does a small batch on one core, in its cache. A GPU needs a large one to show its rates.
	smallBatch, largeBatch = 256 << 10, 8 << 20
	// filterTaps are about as many as make a direct FIR and FFT convolution equally fast.
	filterTaps       = 160
	maxTransformCost = 1 << 20
)

// Measure times a device. cpu runs any stage that the device cannot.
func Measure(d, cpu device.Device) (Costs, error) {
	memory, err := syscall.Mmap(-1, 0, largeBatch, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return Costs{}, errors.WithStack(err)
	}
	defer func() { _ = syscall.Munmap(memory) }()
	measure := func(s kernel.Shape, info device.Info, bytes int) (trip, kernelAlone float64) {
		if err == nil {
			trip, kernelAlone, err = timeShape(d, cpu, info, s, memory[:bytes])
		}
		return trip, kernelAlone
	}

	info, bytes := d.Info(), smallBatch
	if info.Wide {
		bytes = largeBatch
	}
	c := Costs{Model: info.Model}
	c.TripSeconds, _ = measure(shape.Same{}, info, 256)
	trip, step := measure(shape.Same{}, info, bytes)
	c.CopyRate, c.StepRate = float64(2*bytes)/max(trip-step-c.TripSeconds, trip/4), float64(bytes)/step

	// The filter's batch is what a trivial kernel processes in 100 µs.
	bytes = smallBatch * min(max(int(c.StepRate*100e-6/smallBatch), 1), largeBatch/smallBatch)
	fir := shape.FIR{Decimation: 1, Taps: make([]complex128, filterTaps), Tap: kernel.F32}
	info.TransformCost = maxTransformCost
	_, direct := measure(fir, info, bytes)
	info.TransformCost = 1
	_, transformed := measure(fir, info, bytes)
	if err != nil {
		return Costs{}, err
	}
	// The direct FIR wins a near tie, since short bursts do not slow it.
	const margin = 1.2
	c.TransformCost = int64(min(math.Ceil(margin*transformed/direct*fir.BreakEven(kernel.CF32)), maxTransformCost))
	return c, nil
}

// timeShape returns the median seconds for a batch of complex samples: with its upload and download, and of the kernel alone.
func timeShape(d, cpu device.Device, info device.Info, s kernel.Shape, batch []byte) (trip, kernelAlone float64, err error) {
	form := s.Form(kernel.Site{Device: info, In: []kernel.Type{kernel.CF32}, Out: kernel.CF32})
	in := &plan.Op{Out: kernel.U8}
	out := &plan.Op{Owner: "profile", In: []plan.Edge{{From: in, Type: kernel.CF32}}, Out: kernel.CF32, Form: &form, Exported: true}
	ops := []*plan.Op{in, out}
	executor, err := run.New(d, d.Info(), ops, plan.Cut(ops, true), run.Options{CPU: cpu})
	if err != nil {
		return 0, 0, err
	}
	buffer := &run.HostBuffer{Memory: batch}
	defer buffer.Unpin()
	defer executor.Close()
	upload, err := executor.Upload(in, buffer)
	if err != nil {
		return 0, 0, err
	}
	round := func(launch func()) float64 {
		began := time.Now()
		upload.Send(upload.Arrived(), batch, func() {})
		executor.Stream(out).Commit(upload.Arrived() / kernel.CF32.Size)
		launch()
		executor.Download([]run.Fetch{{Stream: executor.Stream(out), Into: batch, Buffer: buffer}}, func() {})
		return time.Since(began).Seconds()
	}
	advance := func() { executor.Advance() }
	var trips, kernels []float64
	for began := time.Now(); len(trips) < minRounds || len(trips) < maxRounds && time.Since(began) < timeLimit; {
		trips = append(trips, round(advance))
		round(func() { kernels = append(kernels, executor.Time(advance)) })
	}
	if err = executor.Err(); err != nil {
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

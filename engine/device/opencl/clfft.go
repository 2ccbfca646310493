package opencl

// #include "api.h"
//
// int (*gocuda_clfft_setup)(const void *version);
// int (*gocuda_clfft_teardown)(void);
// int (*gocuda_clfft_plan)(size_t *plan, handle context, int axes, const size_t *sizes);
// int (*gocuda_clfft_set_count)(size_t plan, size_t count);
// int (*gocuda_clfft_set_scale)(size_t plan, int direction, float scale);
// int (*gocuda_clfft_set_place)(size_t plan, int place);
// int (*gocuda_clfft_bake)(size_t plan, uint32_t n, handle *queues, void *notify, void *data);
// int (*gocuda_clfft_execute)(size_t plan, int direction, uint32_t n, handle *queues, ORDER, handle *in, handle *out, handle spare);
// int (*gocuda_clfft_destroy)(size_t *plan);
//
// enum { FORWARD = -1, BACKWARD = 1, OUT_OF_PLACE = 2 };
// static int setup(void) {
//   const struct { uint32_t major, minor, patch; uint64_t debug; } version = {2, 12, 2, 0};
//   return gocuda_clfft_setup(&version);
// }
// static void teardown(void) {
//   if (gocuda_clfft_teardown) gocuda_clfft_teardown();
// }
// // By default a plan is for complex float32.
// static int make_plan(size_t *plan, handle context, handle queue, size_t size, size_t count) {
//   int status = gocuda_clfft_plan(plan, context, 1, &size);
//   if (status) return status;
//   status = gocuda_clfft_set_count(*plan, count);
//   if (!status) status = gocuda_clfft_set_scale(*plan, BACKWARD, 1);
//   if (!status) status = gocuda_clfft_set_place(*plan, OUT_OF_PLACE);
//   if (!status) status = gocuda_clfft_bake(*plan, 1, &queue, NULL, NULL);
//   if (status) gocuda_clfft_destroy(plan);
//   return status;
// }
// static int execute(size_t plan, handle queue, handle rows, handle spectra, _Bool forward) {
//   return gocuda_clfft_execute(plan, forward ? FORWARD : BACKWARD, 1, &queue, 0, NULL, NULL, &rows, &spectra, 0);
// }
// static void destroy(size_t plan) { gocuda_clfft_destroy(&plan); }
import "C"

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"sync"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/device/dl"
)

// maxPoints bounds the samples in one call of the library, unless a single transform has more.
const maxPoints = 1 << 20

// loadClFFT returns the library's name.
var loadClFFT = sync.OnceValues(func() (string, error) {
	library, err := dl.Open("libclFFT.so.2")
	if err == nil {
		err = library.Bind(map[string]**[0]byte{
			"clfftSetup": &C.gocuda_clfft_setup, "clfftCreateDefaultPlan": &C.gocuda_clfft_plan,
			"clfftSetPlanBatchSize": &C.gocuda_clfft_set_count, "clfftSetPlanScale": &C.gocuda_clfft_set_scale,
			"clfftBakePlan": &C.gocuda_clfft_bake, "clfftEnqueueTransform": &C.gocuda_clfft_execute,
			"clfftTeardown": &C.gocuda_clfft_teardown, "clfftSetResultLocation": &C.gocuda_clfft_set_place, "clfftDestroyPlan": &C.gocuda_clfft_destroy,
		})
	}
	if err == nil {
		err = check("starting", C.setup())
	}
	if err != nil {
		return "", errors.WithMessage(err, "cannot load clFFT")
	}
	return library.Name, nil
})

// clFFT is locked for every use of the library, whose plans share their kernels.
var clFFT struct {
	sync.Mutex
	// ended is set once the library has gone, and its plans with it.
	ended bool
}

// Shutdown releases clFFT, which otherwise complains as the process exits.
func Shutdown() {
	clFFT.Lock()
	defer clFFT.Unlock()
	if !clFFT.ended {
		C.teardown()
	}
	clFFT.ended = true
}

type fftPlan C.size_t

func (p fftPlan) destroy() {
	clFFT.Lock()
	defer clFFT.Unlock()
	if !clFFT.ended {
		C.destroy(C.size_t(p))
	}
}

// PrepareFFT tests each size once. clFFT has only sizes with small prime factors, and may be wrong on newer drivers.
func (g *gpu) PrepareFFT(fft device.FFT) error {
	if _, err := loadClFFT(); err != nil {
		return device.Unfit("it needs clFFT")
	}
	fft.Count = 1
	trial, _ := g.trials.LoadOrStore(fft, sync.OnceValue(func() error { return g.selfTest(fft) }))
	return trial.(func() error)()
}

// selfTest transforms a decaying tone, whose spectrum has a closed form.
func (g *gpu) selfTest(fft device.FFT) error {
	n, sign := float64(fft.Size), map[bool]float64{true: -1, false: 1}[fft.Forward]
	rate, row := complex(-1/n, 1), make([]complex64, fft.Size)
	for i := range row {
		row[i] = complex64(cmplx.Exp(rate * complex(float64(i), 0)))
	}
	if err := g.transformOnce(unsafe.Slice((*byte)(unsafe.Pointer(&row[0])), 8*len(row)), fft); err != nil {
		return device.Unfit(fmt.Sprintf("clFFT has no transform of size %d", fft.Size))
	}
	var errorNorm, norm float64
	for k, got := range row {
		want := (1 - cmplx.Exp(rate*complex(n, 0))) / (1 - cmplx.Exp(rate+complex(0, sign*2*math.Pi*float64(k)/n)))
		errorNorm, norm = math.Hypot(errorNorm, cmplx.Abs(complex128(got)-want)), math.Hypot(norm, cmplx.Abs(want))
	}
	if !(errorNorm < 2e-6*norm) {
		return device.Unfit(fmt.Sprintf("clFFT's transform of size %d is wrong on this device", fft.Size))
	}
	return nil
}

func (g *gpu) transformOnce(row []byte, fft device.FFT) error {
	addr, err := g.Alloc(int64(len(row)))
	if err != nil {
		return err
	}
	defer g.Free(addr)
	q, err := g.NewQueue()
	if err != nil {
		return err
	}
	defer q.Close()
	q.Upload(addr, row)
	q.Transform(addr, addr, fft)
	q.Download(row, addr)
	return q.Err()
}

// Transform rounds the count up to a power of two, because a plan is for one count and takes milliseconds to make.
func (q *queue) Transform(dst, src device.Addr, fft device.FFT) (launches int) {
	clFFT.Lock()
	defer clFFT.Unlock()
	if clFFT.ended {
		q.err = errors.New("the process is exiting")
	}
	for left := fft.Count; left > 0 && q.err == nil; launches++ {
		count := min(left, 1<<bits.Len64(uint64(maxPoints/fft.Size/2)))
		fft.Count = 1 << bits.Len64(uint64(count-1))
		q.fit(&q.rows, 8*fft.Size*fft.Count)
		q.fit(&q.spectra, q.rows.bytes)
		plan, bytes := q.plan(fft), 8*fft.Size*count
		q.do("transforming", func(heap handle, event *handle) C.int {
			return cmp.Or(
				C.EnqueueCopyBuffer(q.commands, heap, q.rows.buffer, C.size_t(src), 0, C.size_t(bytes), 0, nil, nil),
				C.execute(C.size_t(plan), q.commands, q.rows.buffer, q.spectra.buffer, C._Bool(fft.Forward)),
				C.EnqueueCopyBuffer(q.commands, q.spectra.buffer, heap, 0, C.size_t(dst), C.size_t(bytes), 0, nil, event))
		})
		left, dst, src = left-count, dst.Plus(bytes), src.Plus(bytes)
	}
	return launches
}

func (q *queue) plan(fft device.FFT) fftPlan {
	fft.Forward = false // a plan serves both directions
	plan, known := q.plans[fft]
	if !known && q.err == nil {
		q.gpu.compiling.Lock()
		defer q.gpu.compiling.Unlock()
		status := C.make_plan((*C.size_t)(&plan), q.gpu.context, q.commands, C.size_t(fft.Size), C.size_t(fft.Count))
		if q.err = check("planning an FFT", status); q.err == nil {
			q.plans[fft] = plan
		}
	}
	return plan
}

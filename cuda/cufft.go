//go:build cuda

package cuda

// #include <cuda.h>
//
// int (*gocuda_cufft_plan)(int *plan, int size, int type, int count);
// int (*gocuda_cufft_set_stream)(int plan, CUstream stream);
// int (*gocuda_cufft_execute)(int plan, CUdeviceptr in, CUdeviceptr out, int direction);
// int (*gocuda_cufft_destroy)(int plan);
//
// enum { COMPLEX_TO_COMPLEX = 0x29 };
// static int make_plan(int *plan, int size, int count, void *stream) {
//   int result = gocuda_cufft_plan(plan, size, COMPLEX_TO_COMPLEX, count);
//   if (!result && (result = gocuda_cufft_set_stream(*plan, stream))) gocuda_cufft_destroy(*plan);
//   return result;
// }
// static int execute(int plan, CUdeviceptr in, CUdeviceptr out, _Bool forward) {
//   return gocuda_cufft_execute(plan, in, out, forward ? -1 : 1);
// }
// static void destroy(int plan) { gocuda_cufft_destroy(plan); }
import "C"

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"gocuda/cuda/nvrtc"
	"gocuda/engine/device"
)

// loadCuFFT returns the library's name.
var loadCuFFT = sync.OnceValues(func() (string, error) {
	library, err := nvrtc.Part{Title: "cuFFT", File: "libcufft.so", Lag: 1}.Open(toolkit())
	if err == nil {
		err = library.Bind(map[string]**[0]byte{
			"cufftPlan1d": &C.gocuda_cufft_plan, "cufftSetStream": &C.gocuda_cufft_set_stream,
			"cufftExecC2C": &C.gocuda_cufft_execute, "cufftDestroy": &C.gocuda_cufft_destroy,
		})
	}
	if err != nil {
		return "", err
	}
	return library.Name, nil
})

// PrepareFFT makes a first plan, for which cuFFT may take most of a second to load or compile its kernels.
func (g *gpu) PrepareFFT(fft device.FFT) error {
	if _, err := loadCuFFT(); err != nil {
		return device.Unfit("it needs cuFFT")
	}
	return g.do("planning a transform", func() error {
		var plan fftPlan
		if C.make_plan((*C.int)(&plan), C.int(fft.Size), 1, nil) == 0 {
			plan.destroy()
		}
		return nil
	})
}

type fftPlan C.int

func (p fftPlan) destroy() { C.destroy(C.int(p)) }

// maxPoints bounds the samples of a plan, whose sizes are 32-bit and whose work area may be eight times its data.
const maxPoints = 1 << 26

// Transform splits the count into powers of two, because a plan is for one count and takes milliseconds to make.
func (q *queue) Transform(dst, src device.Addr, fft device.FFT) (launches int) {
	for left := fft.Count; left > 0; left -= fft.Count {
		fft.Count = 1 << (bits.Len64(uint64(min(left, max(maxPoints/fft.Size, 1)))) - 1)
		q.do("transforming", func() error { return q.transform(dst, src, fft) })
		dst, src = dst.Plus(fft.Count*fft.Size*8), src.Plus(fft.Count*fft.Size*8)
		launches++
	}
	return launches
}

func (q *queue) transform(dst, src device.Addr, fft device.FFT) error {
	key := device.FFT{Size: fft.Size, Count: fft.Count} // a plan serves both directions
	plan, known := q.plans[key]
	if !known {
		if result := C.make_plan((*C.int)(&plan), C.int(fft.Size), C.int(fft.Count), unsafe.Pointer(q.stream.C())); result != 0 {
			return errors.Errorf("cuFFT has no plan for %d transforms of size %d (error %d)", fft.Count, fft.Size, result)
		}
		q.plans[key] = plan
		// Planning copies tables up on the default stream, for which ours does not wait.
		if err := cu.NoStream.Synchronize(); err != nil {
			return err
		}
	}
	if result := C.execute(C.int(plan), C.CUdeviceptr(src), C.CUdeviceptr(dst), C._Bool(fft.Forward)); result != 0 {
		return errors.Errorf("cuFFT error %d", result)
	}
	return nil
}

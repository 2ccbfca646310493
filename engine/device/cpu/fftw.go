package cpu

// #include <stdlib.h>
//
// void *(*gocuda_fftw_plan)(int size, void *in, void *out, int sign, unsigned flags);
// void (*gocuda_fftw_execute)(void *plan, void *in, void *out);
//
// static void *make_plan(int size, void *in, void *out, int sign, unsigned flags) {
//   return gocuda_fftw_plan(size, in, out, sign, flags);
// }
// static void execute(void *plan, char *in, char *out, long stride, long first, long end) {
//   for (long i = first; i < end; i++) gocuda_fftw_execute(plan, in + i * stride, out + i * stride);
// }
import "C"

import (
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/device/dl"
)

// FFTW's flags. Planning with estimate does not touch the arrays.
const (
	unaligned     = 1 << 1
	preserveInput = 1 << 4
	estimate      = 1 << 6
)

// alignment is the bytes to which FFTW's vector code wants its arrays aligned, whatever the width of the vectors.
const alignment = 16

// loadFFTW returns the library's name. GNU Radio uses its planner and its wisdom under a lock that we cannot take, and
// FFTW's own lock does not cover wisdom. So we load a second instance of the library.
var loadFFTW = sync.OnceValues(func() (string, error) {
	const name, planner = "libfftw3f.so.3", "fftwf_plan_dft_1d"
	return inScratchDir(func(dir string) (string, error) {
		library, err := dl.Open(name)
		if err == nil {
			library, err = library.Copy(planner, filepath.Join(dir, name))
		}
		if err == nil {
			err = library.Bind(map[string]**[0]byte{planner: &C.gocuda_fftw_plan, "fftwf_execute_dft": &C.gocuda_fftw_execute})
		}
		return name, errors.WithMessage(err, "cannot load FFTW")
	})
})

func (*cpu) PrepareFFT(device.FFT) error {
	_, err := loadFFTW()
	return err
}

type planKey struct {
	size             int64
	forward, aligned bool
}

type fftPlan struct {
	handle unsafe.Pointer
	cost   cost // of one transform
}

var (
	plansLock sync.Mutex
	plans     = map[planKey]*fftPlan{}
)

func planFor(dst, src device.Addr, fft device.FFT) (*fftPlan, error) {
	plansLock.Lock()
	defer plansLock.Unlock()
	key := planKey{fft.Size, fft.Forward, (dst|src|device.Addr(fft.Size*8))%alignment == 0}
	if plans[key] == nil {
		sign, flags := 1, estimate|preserveInput
		if fft.Forward {
			sign = -1
		}
		if !key.aligned {
			flags |= unaligned
		}
		handle := C.make_plan(C.int(fft.Size), pointer(src), pointer(dst), C.int(sign), C.uint(flags))
		if handle == nil {
			return nil, errors.Errorf("FFTW has no plan for size %d", fft.Size)
		}
		plans[key] = &fftPlan{handle: handle}
	}
	return plans[key], nil
}

func (q *queue) Transform(dst, src device.Addr, fft device.FFT) int {
	if q.err != nil {
		return 0
	}
	var plan *fftPlan
	if plan, q.err = planFor(dst, src, fft); q.err != nil {
		return 0
	}
	parallelFor(fft.Count, &plan.cost, func(first, end int64) {
		C.execute(plan.handle, (*C.char)(pointer(src)), (*C.char)(pointer(dst)), C.long(fft.Size*8), C.long(first), C.long(end))
	})
	return 1
}

//go:build cuda

package cuda

// #include <cuda.h>
// const char *gocuda_driver_symbol(unsigned index);
// void gocuda_bind_driver(unsigned index, void *function);
import "C"

import (
	"fmt"
	"sync"

	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"gocuda/cuda/nvrtc"
	"gocuda/engine/device"
	"gocuda/engine/device/dl"
)

// loadDriver starts the driver, and returns the newest CUDA that it runs, as 1000 × major + 10 × minor.
var loadDriver = sync.OnceValues(func() (version int, err error) {
	library, err := dl.Open("libcuda.so.1")
	if err != nil {
		return 0, errors.WithMessage(err, "there is no NVIDIA driver")
	}
	for i := C.uint(0); C.gocuda_driver_symbol(i) != nil; i++ {
		symbol := C.GoString(C.gocuda_driver_symbol(i))
		if symbol == "cuEventElapsedTime_v2" && library.Symbol(symbol) == nil {
			symbol = "cuEventElapsedTime" // CUDA 13's headers name a version that drivers have had only since 12.8
		}
		C.gocuda_bind_driver(i, library.Symbol(symbol))
	}
	if result := C.cuInit(0); result == C.CUDA_ERROR_NO_DEVICE {
		return 0, errors.New("the NVIDIA driver sees no GPU")
	} else if result != C.CUDA_SUCCESS {
		return 0, errors.Errorf("the NVIDIA driver did not start (error %d)", result)
	}
	return cu.Version(), nil
})

// toolkit returns the newest major version of CUDA's libraries that may be used.
func toolkit() int {
	if version, err := loadDriver(); err == nil {
		return version / 1000
	}
	return nvrtc.Newest
}

// Diagnose reports on the driver, the cards and the libraries.
func Diagnose() []device.Finding {
	findings := []device.Finding{{Name: "CUDA build", Detail: "with the headers of CUDA " + dotted(C.CUDA_VERSION)}}
	version, err := loadDriver()
	findings = append(findings, device.Found("NVIDIA driver", "runs CUDA "+dotted(version), err,
		"To use an NVIDIA GPU, install its driver, and check that nvidia-smi lists the card."))
	// The libraries are those of the first card, which "auto" takes.
	first := nvrtc.AnyCard
	if err == nil {
		first = architecture(0)
		count, _ := cu.NumDevices()
		for number := range count {
			name, err := cu.Device(number).Name()
			memory, _ := cu.Device(number).TotalMem()
			findings = append(findings, device.Found(fmt.Sprint("cuda:", number), fmt.Sprintf("%s, %d MiB", name, memory>>20), err,
				"Check that nvidia-smi lists the card."))
		}
	}
	const where = " of a CUDA that the driver and the card can run, from a toolkit (set CUDA_HOME), from conda or from NVIDIA's wheels."
	compiler, err := nvrtc.Load(toolkit(), first)
	findings = append(findings, device.Found("NVRTC", compiler.String(), err, "A GPU needs the NVRTC"+where))
	library, err := loadCuFFT(first)
	return append(findings, device.Found("cuFFT", library.name, err, "FFTs on a GPU need the cuFFT"+where))
}

func dotted(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

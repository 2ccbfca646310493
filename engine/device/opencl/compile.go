package opencl

// #include <stdlib.h>
// #include "api.h"
import "C"

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device"
)

// kernel is locked from when its arguments are set until it is queued, since OpenCL keeps them in the kernel object.
type kernel struct {
	sync.Mutex
	handle handle
}

// Some compilers refuse a kernel with too much local memory, where others leave that to its launch.
var tooMuchShared = regexp.MustCompile(`(?i)too much shared data|local memory.*exceed|exceed.*(local memory|SLM)|SLM.*exceed`)

func (g *gpu) Compile(source string) (device.Kernel, bool, error) {
	k, compiled, err := g.build(source)
	switch {
	case err == nil:
	case g.float64 == 0 && strings.Contains(err.Error(), "f64"):
		return nil, false, device.Unfit("it needs float64")
	case tooMuchShared.MatchString(err.Error()):
		return nil, false, device.Unfit(fmt.Sprintf("it needs more than %d bytes of local memory", g.shared))
	default:
		return nil, false, err
	}
	if shared := g.kernelInfo(k, C.KERNEL_LOCAL_MEM_SIZE); shared > g.shared {
		err = device.Unfit(fmt.Sprintf("it needs %d bytes of local memory, of %d", shared, g.shared))
	}
	if lanes, most := g.kernelInfo(k, C.KERNEL_COMPILE_WORK_GROUP_SIZE), min(g.kernelInfo(k, C.KERNEL_WORK_GROUP_SIZE), g.lanes); lanes > most {
		err = device.Unfit(fmt.Sprintf("it needs %d lanes, of %d", lanes, most))
	}
	if err != nil {
		C.ReleaseKernel(k)
		return nil, compiled, err
	}
	return &kernel{handle: k}, compiled, nil
}

func (*gpu) Unload(k device.Kernel) { C.ReleaseKernel(k.(*kernel).handle) }

func (g *gpu) options() string {
	options := "-cl-std=CL1.2 -w"
	if g.number(C.DEVICE_SINGLE_FP_CONFIG)&C.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0 {
		options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	if g.float64 == 0 {
		options += " -DNO_F64"
	}
	// On a CPU, OpenCL serves to check kernels, and speed is the CPU back end's job. PoCL 3 miscompiles some
	// optimised loops that follow a barrier, and Oclgrind lacks instructions that the optimiser makes.
	if g.number(C.DEVICE_TYPE)&C.DEVICE_TYPE_CPU != 0 {
		options += " -cl-opt-disable"
	}
	return options
}

// build returns a source's one kernel, and whether the compiler ran.
func (g *gpu) build(source string) (k handle, compiled bool, err error) {
	g.compiling.Lock()
	defer g.compiling.Unlock()
	var program handle
	key := strings.Join([]string{g.info.Model, g.text(C.DEVICE_VERSION), g.text(C.DRIVER_VERSION), g.options(), source}, "\n")
	binary, compiled, err := device.Cached(key, func() (binary []byte, err error) {
		if program, err = g.fromSource(source); err != nil {
			return nil, err
		}
		return binaryOf(program), nil
	})
	if err == nil && !compiled {
		// A driver may give no binary, or refuse its own.
		if program, err = g.fromBinary(binary); err != nil {
			program, err = g.fromSource(source)
			compiled = true
		}
	}
	if err != nil {
		return 0, false, err
	}
	defer C.ReleaseProgram(program)
	err = check("loading a kernel", C.CreateKernelsInProgram(program, 1, &k, nil))
	return k, compiled, err
}

func (g *gpu) fromSource(source string) (handle, error) {
	var status C.int
	text := C.CString(source)
	defer C.free(unsafe.Pointer(text))
	program := C.CreateProgramWithSource(g.context, 1, &text, nil, &status)
	program, err := g.finish(program, status)
	if err != nil {
		return 0, errors.New(relocate(err.Error(), source))
	}
	return program, nil
}

var (
	rawPlace      = regexp.MustCompile(`<kernel>:\d+`)
	lineDirective = regexp.MustCompile(`^#line (\d+) "(.*)"`)
)

// relocate applies a source's #line directives to the places in its build log. NVIDIA's compiler ignores them.
func relocate(log, source string) string {
	places, file, line := map[string]string{}, "<kernel>", 1
	for i, text := range strings.Split(source, "\n") {
		places[fmt.Sprint("<kernel>:", i+1)] = fmt.Sprint(file, ":", line)
		line++
		if directive := lineDirective.FindStringSubmatch(text); directive != nil {
			line, _ = strconv.Atoi(directive[1])
			file = directive[2]
		}
	}
	return rawPlace.ReplaceAllStringFunc(log, func(place string) string { return cmp.Or(places[place], place) })
}

func (g *gpu) fromBinary(binary []byte) (handle, error) {
	var status C.int
	id, size, content := g.id, C.size_t(len(binary)), C.CBytes(binary)
	defer C.free(content)
	program := C.CreateProgramWithBinary(g.context, 1, &id, &size, &content, nil, &status)
	return g.finish(program, status)
}

// finish builds a program. status is that of the call which created it.
func (g *gpu) finish(program handle, status C.int) (handle, error) {
	if status != 0 {
		return 0, check("making a program", status)
	}
	options := C.CString(g.options())
	defer C.free(unsafe.Pointer(options))
	if err := check("compiling", C.BuildProgram(program, 0, nil, options, nil, nil)); err != nil {
		defer C.ReleaseProgram(program)
		return 0, errors.Errorf("%v\n%s", err, text(func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.int {
			return C.GetProgramBuildInfo(program, g.id, C.PROGRAM_BUILD_LOG, size, value, needed)
		}))
	}
	return program, nil
}

// binaryOf returns nil if the driver gives no binary.
func binaryOf(program handle) []byte {
	var size C.size_t
	if C.GetProgramInfo(program, C.PROGRAM_BINARY_SIZES, C.sizeof_size_t, unsafe.Pointer(&size), nil) != 0 {
		return nil
	}
	content := C.malloc(size)
	defer C.free(content)
	if C.GetProgramInfo(program, C.PROGRAM_BINARIES, C.sizeof_handle, unsafe.Pointer(&content), nil) != 0 {
		return nil
	}
	return C.GoBytes(content, C.int(size))
}

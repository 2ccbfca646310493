//go:build cuda

package cuda

// #include <cuda.h>
import "C"

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"gocuda/cuda/nvrtc"
	"gocuda/engine/device"
	"gocuda/engine/env"
)

// A slab takes at most mostSlabBytes, and 1/slabShare of the card.
const mostSlabBytes, slabShare = 256 << 20, 256

type gpu struct {
	device.Slabs
	info device.Info
	// context is the card's primary one, which CuPy and PyTorch use too.
	context  cu.CUContext
	compiler *nvrtc.Compiler
	// cuFFT loads the library at its first call.
	cuFFT        func() (cuFFT, error)
	architecture int
}

// Open returns a card. It fails if anything is missing that kernels need.
func Open(number int) (device.Device, error) {
	if _, err := loadDriver(); err != nil {
		return nil, err
	}
	if count, err := cu.NumDevices(); err != nil || number >= count {
		return nil, errors.Errorf("the NVIDIA driver sees %d GPUs", count)
	}
	card := cu.Device(number)
	model, err := card.Name()
	if err != nil {
		return nil, errors.Wrap(err, "cuDeviceGetName")
	}
	attributes, err := card.Attributes(
		cu.MaxThreadsPerBlock, cu.MaxSharedMemoryPerBlock, cu.WarpSize, cu.Integrated, C.CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED)
	if err != nil {
		return nil, errors.Wrap(err, "cuDeviceGetAttribute")
	}
	debug := env.ReadDebug()
	g := &gpu{architecture: architecture(card), info: device.Info{
		Name: fmt.Sprint("cuda:", number), Model: model, Wide: true, Mail: true,
		MaxLanes: attributes[0], SharedBytes: attributes[1], Subgroup: attributes[2],
		Integrated: attributes[3] != 0 || debug.Integrated, Pageable: attributes[4] == 0 || debug.Pageable,
	}}
	g.cuFFT = sync.OnceValues(func() (cuFFT, error) { return loadCuFFT(g.architecture) })
	if g.compiler, err = nvrtc.Load(toolkit(), g.architecture); err != nil {
		return nil, err
	}
	if _, err := g.compiler.Target(g.architecture); err != nil {
		return nil, err
	}
	g.info.Driver = fmt.Sprintf("CUDA %s, NVRTC %s", dotted(cu.Version()), g.compiler.Version())
	if g.info.Memory, err = card.TotalMem(); err != nil {
		return nil, errors.Wrap(err, "cuDeviceTotalMem")
	}
	if g.context, err = card.RetainPrimaryCtx(); err != nil {
		return nil, errors.Wrap(err, "cuDevicePrimaryCtxRetain")
	}
	g.Take, g.Give = g.memAlloc, g.memFree
	// A memory checker sees only the bounds of the driver's own allocations.
	if !debug.Sync {
		g.MostBytes = min(g.info.Memory/slabShare, mostSlabBytes)
	}
	return g, nil
}

// architecture returns ten times a card's compute capability, or nvrtc.AnyCard if there is no such card.
func architecture(card cu.Device) int {
	capability, err := card.Attributes(cu.ComputeCapabilityMajor, cu.ComputeCapabilityMinor)
	if err != nil {
		return nvrtc.AnyCard
	}
	return capability[0]*10 + capability[1]
}

// do makes a driver call in the card's context. A context belongs to a thread, and goroutines move; the thread gets
// its own context back, since it may be Python's.
func (g *gpu) do(what string, call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := cu.PushCurrentCtx(g.context)
	if err == nil {
		defer func() { _, _ = cu.PopCurrentCtx() }()
		err = call()
	}
	if slices.Contains(sticky, err) {
		return errors.Errorf("%s: %v; %s is lost to this process, so start a new one, with GOCUDA_DEBUG=sync to name the stage",
			what, err, g.info.Name)
	}
	return errors.Wrap(err, what)
}

// sticky are the errors that the driver returns from every later call, until the process ends. Those that cu has no name
// for are CONTAINED, TENSOR_MEMORY_LEAK, MPS_CLIENT_TERMINATED and EXTERNAL_DEVICE.
var sticky = []error{
	cu.IllegalAddress, cu.LaunchTimeout, cu.HardwareStackError, cu.IllegalInstruction, cu.MisalignedAddress,
	cu.InvalidAddressSpace, cu.InvalidPc, cu.LaunchFailed, cu.EccUncorrectable, cu.NvlinkUncorrectable, cu.Assert,
	cu.Success + 226, cu.Success + 721, cu.Success + 810, cu.Success + 911,
}

func (g *gpu) Info() device.Info { return g.info }

func (g *gpu) Compile(source string) (device.Kernel, bool, error) {
	key := fmt.Sprint(g.compiler.Key(), g.architecture, source)
	binary, compiled, err := device.Cached(key, func() ([]byte, error) { return g.compiler.Compile(source, g.architecture) })
	if err != nil {
		return nil, false, err
	}
	var k kernel
	err = g.do("loading a kernel", func() (err error) {
		// LoadData copies the whole string, zeros included, so it takes a CUBIN as well as PTX.
		if k.module, err = cu.LoadData(string(binary)); err == nil {
			k.function, err = k.module.Function("stage")
		}
		return err
	})
	return k, compiled, err
}

type kernel struct {
	module   cu.Module
	function cu.Function
}

func (g *gpu) Unload(k device.Kernel) { _ = g.do("cuModuleUnload", k.(kernel).module.Unload) }

func (g *gpu) memAlloc(bytes int64) (device.Addr, error) {
	var addr cu.DevicePtr
	err := g.do("cuMemAlloc", func() (err error) {
		addr, err = cu.MemAlloc(bytes)
		return err
	})
	return device.Addr(addr), err
}

func (g *gpu) memFree(addr device.Addr) {
	_ = g.do("cuMemFree", func() error { return cu.MemFree(cu.DevicePtr(addr)) })
}

func check(result C.CUresult) error {
	if result != C.CUDA_SUCCESS {
		return errors.Errorf("CUDA error %d", result)
	}
	return nil
}

// Package compile turns a kernel's source into code that is loaded on a device. Callers with the same source share one
// copy, several compilers run side by side, and the oldest kernels that nothing holds are unloaded.
package compile

import (
	"crypto/sha256"
	"runtime"
	"slices"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/report"
)

// maxIdleKernels bounds the kernels that stay loaded though nothing holds them. The disk cache still has the others.
const maxIdleKernels = 64

// Kernel is a device's code for one source. All who hold it share one copy.
type Kernel struct {
	Code device.Kernel

	key     kernelKey
	load    func() error
	holders int
}

type kernelKey struct {
	device device.Device
	source [sha256.Size]byte
}

var loaded = struct {
	sync.Mutex
	kernels map[kernelKey]*Kernel
	// idle are those that nothing holds, oldest first.
	idle []*Kernel
}{kernels: map[kernelKey]*Kernel{}}

// compilers bounds how many compilations run at once.
var compilers = make(chan struct{}, runtime.NumCPU())

// Load returns the kernel of a source, which it compiles unless this process or the cache has it. The caller holds the
// kernel until it calls Release.
func Load(d device.Device, source string) (*Kernel, error) {
	k := hold(kernelKey{d, sha256.Sum256([]byte(source))}, source)
	if err := k.load(); err != nil {
		k.Release()
		return nil, err
	}
	return k, nil
}

func hold(key kernelKey, source string) *Kernel {
	loaded.Lock()
	defer loaded.Unlock()
	k := loaded.kernels[key]
	if k == nil {
		k = &Kernel{key: key}
		k.load, loaded.kernels[key] = sync.OnceValue(func() error { return k.compile(source) }), k
	}
	loaded.idle = slices.DeleteFunc(loaded.idle, func(idle *Kernel) bool { return idle == k })
	k.holders++
	return k
}

func (k *Kernel) compile(source string) error {
	compilers <- struct{}{}
	defer func() { <-compilers }()
	code, compiled, err := k.key.device.Compile(source)
	if compiled {
		report.Counters.Compiles.Add(1)
	}
	if err == nil {
		k.Code = code
	} else if !errors.As(err, new(device.Unfit)) {
		// The cause may be temporary, such as a full disk, so the next Load tries again.
		loaded.Lock()
		defer loaded.Unlock()
		delete(loaded.kernels, k.key)
	}
	return err
}

// Hold adds a holder to a kernel, which may be nil, and returns it.
func (k *Kernel) Hold() *Kernel {
	if k != nil {
		loaded.Lock()
		defer loaded.Unlock()
		k.holders++
	}
	return k
}

// Release lets go of a kernel, which may be nil. None of the holder's launches may still be queued.
func (k *Kernel) Release() {
	if k == nil {
		return
	}
	if oldest := k.retire(); oldest != nil && oldest.Code != nil {
		oldest.key.device.Unload(oldest.Code)
	}
}

// retire drops one holder. If too many kernels are then idle, it evicts and returns the oldest.
func (k *Kernel) retire() (oldest *Kernel) {
	loaded.Lock()
	defer loaded.Unlock()
	if k.holders--; k.holders == 0 && loaded.kernels[k.key] == k {
		loaded.idle = append(loaded.idle, k)
	}
	if len(loaded.idle) > maxIdleKernels {
		oldest, loaded.idle = loaded.idle[0], loaded.idle[1:]
		delete(loaded.kernels, oldest.key)
	}
	return oldest
}

// Wait returns once the running compilations have ended. Exiting during one could crash, or leave files behind.
func Wait() {
	for range cap(compilers) {
		compilers <- struct{}{}
	}
	for range cap(compilers) {
		<-compilers
	}
}

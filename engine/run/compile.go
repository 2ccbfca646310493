package run

import (
	"crypto/sha256"
	"runtime"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/device"
)

type kernelKey struct {
	device device.Device
	source [sha256.Size]byte
}

// kernels holds a func() (device.Kernel, error) for each kernelKey, so that a process loads each kernel once.
var kernels sync.Map

// compilers bounds how many compilations run at once.
var compilers = make(chan struct{}, runtime.NumCPU())

// compile readies the device for the stage's form, or the CPU if the device is unfit for it.
func (s *stage) compile() (err error) {
	m, last := s.machine, s.kernel
	s.kernel, s.unfit = nil, ""
	if s.form.Loop != nil {
		source := s.Source(s.form)
		if show := m.options.Show; show != nil {
			show(source)
		}
		s.kernel, err = Load(m.device, source)
	} else if s.form.Prepare != nil {
		err = s.form.Prepare(m.device)
	}
	if s.kernel != last {
		s.hostKernel = nil
	}
	if errors.As(err, &s.unfit) {
		return s.compileForHost()
	}
	return err
}

// compileForHost readies the CPU for the stage's form. The layout is still the device's, but on one lane.
func (s *stage) compileForHost() (err error) {
	host := s.machine.options.Host
	if s.form.Loop == nil {
		return s.form.Prepare(host)
	}
	form, loop := *s.form, *s.form.Loop
	form.Loop, loop.Lanes = &loop, 1
	s.hostKernel, err = Load(host, s.Source(&form))
	return err
}

// Load returns the kernel of a source, which it compiles unless this process or the cache has it.
func Load(d device.Device, source string) (device.Kernel, error) {
	key := kernelKey{d, sha256.Sum256([]byte(source))}
	once, _ := kernels.LoadOrStore(key, sync.OnceValues(func() (device.Kernel, error) {
		compilers <- struct{}{}
		defer func() { <-compilers }()
		k, compiled, err := d.Compile(source)
		if compiled {
			Counters.Compiles.Add(1)
		}
		return k, err
	}))
	k, err := once.(func() (device.Kernel, error))()
	if err != nil && !errors.As(err, new(device.Unfit)) {
		kernels.Delete(key)
	}
	return k, err
}

// compileAll compiles the stages side by side.
func (m *Machine) compileAll(stages []*stage) {
	failures := make([]error, len(stages))
	var all sync.WaitGroup
	for i, s := range stages {
		all.Add(1)
		go func() {
			defer all.Done()
			defer func() {
				if cause := recover(); cause != nil {
					failures[i] = errors.Errorf("panic: %v", cause)
				}
			}()
			failures[i] = s.compile()
		}()
	}
	all.Wait()
	for i, s := range stages {
		s.blame(failures[i])
	}
}

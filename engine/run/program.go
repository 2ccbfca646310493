package run

import (
	"maps"
	"slices"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/shape"
)

// program is a stage's compiled code for one form of its anchor. It does not change once it is compiled.
type program struct {
	stage *plan.Stage
	form  *kernel.Form
	// kernel runs on the device. cpuKernel is the same on one lane of the CPU, if a job may have to go there.
	kernel, cpuKernel *compile.Kernel
	// unfit is why the device cannot run the form, if it cannot.
	unfit device.Unfit
	// cpuErr is why a feedback loop has no cpuKernel. It matters only once the loop has to run serially.
	cpuErr error
}

// compile returns a stage's program for a form. It is safe for concurrent use.
func (ex *Executor) compile(planned *plan.Stage, form *kernel.Form) (p *program, err error) {
	p = &program{stage: planned, form: form}
	var serial sync.WaitGroup
	defer serial.Wait()
	if form.Tiling == nil {
		if form.Prepare != nil {
			err = form.Prepare(ex.device)
		}
		if errors.As(err, &p.unfit) {
			err = form.Prepare(ex.options.CPU)
		}
		return p, err
	}

	source, feedsBack := planned.Source(form), form.Tiling.Feedback != nil && ex.info.Wide
	if ex.options.Show != nil {
		ex.options.Show(source)
	}
	if feedsBack {
		serial.Add(1)
		go func() {
			defer serial.Done()
			p.cpuKernel, p.cpuErr = ex.compileForCPU(planned, form)
		}()
	}
	if p.kernel, err = compile.Load(ex.device, source); errors.As(err, &p.unfit) {
		if err = nil; !feedsBack {
			p.cpuKernel, err = ex.compileForCPU(planned, form)
		}
	}
	return p, err
}

// compileForCPU returns the CPU's kernel for a tiled form. Its layout is still the device's, but on one lane.
func (ex *Executor) compileForCPU(planned *plan.Stage, form *kernel.Form) (*compile.Kernel, error) {
	narrow, tiling := *form, *form.Tiling
	narrow.Tiling, tiling.Lanes = &tiling, 1
	return compile.Load(ex.options.CPU, planned.Source(&narrow))
}

func (p *program) release() {
	if p != nil {
		p.kernel.Release()
		p.cpuKernel.Release()
	}
}

// sameCode reports whether one program is right for two forms, because they differ only in their values.
func sameCode(form, other *kernel.Form) bool {
	alike := func(a, b kernel.Field) bool { return a.Name == b.Name && a.Type == b.Type && a.Table == b.Table }
	return form.Tiling != nil && other.Tiling != nil && form.Tiling.Lanes == other.Tiling.Lanes && form.Tiling.Tile == other.Tiling.Tile &&
		maps.Equal(form.Defines, other.Defines) && slices.Equal(form.Files, other.Files) && slices.EqualFunc(form.Fields, other.Fields, alike)
}

// Precompile readies the kernel for a form that the op is about to be given, so that no launch need wait for it. It is
// safe for concurrent use.
func (s *Stream) Precompile(form *kernel.Form) error {
	now := s.program.Load()
	if now == nil || sameCode(now.form, form) {
		return nil
	}
	next, err := s.executor.compile(now.stage, form)
	next.release()
	return err
}

// compilation is the programs of some stages, which are compiled side by side in the background.
type compilation struct {
	programs []*program
	failures []error
	done     chan struct{}
}

func (ex *Executor) startCompiling(stages []*plan.Stage) *compilation {
	c := &compilation{make([]*program, len(stages)), make([]error, len(stages)), make(chan struct{})}
	var all sync.WaitGroup
	each := shape.Each(ex.info)
	// firsts has, by its outline, a call that compiles the first of some siblings.
	var firsts sync.Map
	compile := func(planned *plan.Stage, form *kernel.Form) (*program, error) {
		own := func() (*program, error) { return ex.compile(planned, form) }
		if form.Tiling == nil {
			return own()
		}
		first, known := firsts.LoadOrStore(planned.Outline(form), sync.OnceValues(own))
		p, err := first.(func() (*program, error))()
		if known {
			p = &program{planned, form, p.kernel.Hold(), p.cpuKernel.Hold(), p.unfit, p.cpuErr}
		}
		return p, err
	}
	for i, planned := range stages {
		form := &each
		if planned.Anchor != nil {
			form = ex.streams[planned.Anchor].latest().form
		}
		all.Add(1)
		go func() {
			defer all.Done()
			defer func() {
				if cause := recover(); cause != nil {
					c.programs[i], c.failures[i] = &program{stage: planned, form: form}, errors.Errorf("panic: %v", cause)
				}
			}()
			c.programs[i], c.failures[i] = compile(planned, form)
		}()
	}
	go func() {
		all.Wait()
		close(c.done)
	}()
	return c
}

func (c *compilation) ready() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// abandon releases the programs in the background, once they are compiled.
func (c *compilation) abandon() {
	go func() {
		<-c.done
		for _, p := range c.programs {
			p.release()
		}
	}()
}

// maxRetired bounds the programs that an executor holds only because their launches may still be queued.
const maxRetired = 8

// adopt gives the stage another program.
func (s *stage) adopt(p *program) {
	s.executor.retire(s.program)
	if s.program, s.form = p, p.form; s.anchor != nil {
		s.anchor.program.Store(p)
	}
}

func (ex *Executor) retire(p *program) {
	if p != nil {
		ex.retired = append(ex.retired, p)
	}
	if len(ex.retired) > maxRetired {
		ex.Drain()
		ex.releaseRetired()
	}
}

func (ex *Executor) releaseRetired() {
	for _, p := range ex.retired {
		p.release()
	}
	ex.retired = nil
}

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

// program is what a stage needs to run one form of its loop or call. It does not change once it is compiled.
type program struct {
	stage *plan.Stage
	form  *kernel.Form
	// kernel runs on the device. hostKernel is the same on one lane of the CPU, where a job may have to go there.
	kernel, cpuKernel *compile.Kernel
	// unfit is why the device cannot run the form, if it cannot.
	unfit device.Unfit
	// cpuErr is why there is no hostKernel for a feedback loop. It matters only once the loop has to run serially.
	cpuErr error
}

// compile returns a stage's program for a form. It is safe for concurrent use.
func (m *Executor) compile(planned *plan.Stage, form *kernel.Form) (p *program, err error) {
	p = &program{stage: planned, form: form}
	var serial sync.WaitGroup
	defer serial.Wait()
	if form.Tiling == nil {
		if form.Prepare != nil {
			err = form.Prepare(m.device)
		}
		if errors.As(err, &p.unfit) {
			err = form.Prepare(m.options.CPU)
		}
		return p, err
	}

	source, feedsBack := planned.Source(form), form.Tiling.Feedback != nil && m.info.Wide
	if show := m.options.Show; show != nil {
		show(source)
	}
	if feedsBack {
		serial.Add(1)
		go func() {
			defer serial.Done()
			p.cpuKernel, p.cpuErr = m.compileForCPU(planned, form)
		}()
	}
	if p.kernel, err = compile.Load(m.device, source); errors.As(err, &p.unfit) {
		if err = nil; !feedsBack {
			p.cpuKernel, err = m.compileForCPU(planned, form)
		}
	}
	return p, err
}

// compileForCPU returns the CPU's kernel for a loop. Its layout is still the device's, but on one lane.
func (m *Executor) compileForCPU(planned *plan.Stage, form *kernel.Form) (*compile.Kernel, error) {
	narrow, loop := *form, *form.Tiling
	narrow.Tiling, loop.Lanes = &loop, 1
	return compile.Load(m.options.CPU, planned.Source(&narrow))
}

func (p *program) release() {
	if p != nil {
		p.kernel.Release()
		p.cpuKernel.Release()
	}
}

// serves reports whether the program is right for another form too, because the two differ only in their values.
func (p *program) serves(other *kernel.Form) bool {
	form := p.form
	alike := func(a, b kernel.Field) bool { return a.Name == b.Name && a.Type == b.Type && a.Table == b.Table }
	return form.Tiling != nil && other.Tiling != nil && form.Tiling.Lanes == other.Tiling.Lanes && form.Tiling.Tile == other.Tiling.Tile &&
		maps.Equal(form.Defines, other.Defines) && slices.Equal(form.Files, other.Files) && slices.EqualFunc(form.Fields, other.Fields, alike)
}

// Precompile readies the kernel for a form that the op is about to be given, so that no launch need wait for it. It is
// safe for concurrent use.
func (s *Stream) Precompile(form *kernel.Form) error {
	now := s.program.Load()
	if now == nil || now.serves(form) {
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

func (m *Executor) startCompiling(stages []*plan.Stage) *compilation {
	c := &compilation{make([]*program, len(stages)), make([]error, len(stages)), make(chan struct{})}
	var all sync.WaitGroup
	each := shape.Each(m.info)
	for i, planned := range stages {
		form := &each
		if planned.Anchor != nil {
			form = m.streams[planned.Anchor].latest().form
		}
		all.Add(1)
		go func() {
			defer all.Done()
			defer func() {
				if cause := recover(); cause != nil {
					c.programs[i], c.failures[i] = &program{stage: planned, form: form}, errors.Errorf("panic: %v", cause)
				}
			}()
			c.programs[i], c.failures[i] = m.compile(planned, form)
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

// abandon releases the programs once they are there.
func (c *compilation) abandon() {
	go func() {
		<-c.done
		for _, p := range c.programs {
			p.release()
		}
	}()
}

// maxRetired bounds the programs that a machine holds only because their launches may still be queued.
const maxRetired = 8

// adopt gives the stage another program.
func (s *stage) adopt(p *program) {
	s.executor.retire(s.program)
	if s.program, s.form = p, p.form; s.anchor != nil {
		s.anchor.program.Store(p)
	}
}

func (m *Executor) retire(p *program) {
	if p != nil {
		m.retired = append(m.retired, p)
	}
	if len(m.retired) > maxRetired {
		m.Drain()
		m.releaseRetired()
	}
}

func (m *Executor) releaseRetired() {
	for _, p := range m.retired {
		p.release()
	}
	m.retired = nil
}

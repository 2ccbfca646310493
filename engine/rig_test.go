package engine

import (
	"fmt"
	"math/rand"
	"sync"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
	"gocuda/engine/island"
	"gocuda/engine/report"
)

// rig is a scheduler on one thread. It calls its blocks in a random order, with random sizes.
type rig struct {
	*testing.T
	random *rand.Rand
	parts  []*part
	// largest bounds a call.
	largest int
	// floor is the least size of each window.
	floor int64
	// mayFinish lets blocks finish, as they do after a fault.
	mayFinish bool
	// counts is set while threads step the blocks. Each holds it, except inside the engine.
	counts *sync.Mutex
}

type part struct {
	*Block
	alias   string
	inputs  []*reading
	outputs []*wire
	// tags are shown to the block in its next work.
	tags      []family.Incoming
	scheduler island.Scheduler
}

// wire is a buffer that holds a whole stream.
type wire struct {
	memory  []byte
	bytes   int64 // of an item
	written int64
	alias   string
	readers []*reading
	// host means that the test reads it too.
	host bool
	// Under a driver, the host has taken so many items, and done means that no more will be written.
	taken int64
	done  bool
}

type reading struct {
	*wire
	read int64
}

func newRig(t *testing.T, debug string) *rig {
	t.Setenv("GOCUDA_DEBUG", "poison,"+debug)
	return &rig{T: t, random: rand.New(rand.NewSource(1)), largest: 3000}
}

// wire maps memory of its own, because a GPU pins it.
func (r *rig) wire(itemBytes int64) *wire {
	memory, err := syscall.Mmap(-1, 0, 16<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(r, err)
	r.Cleanup(func() { require.NoError(r, syscall.Munmap(memory)) })
	return &wire{memory: memory, bytes: itemBytes}
}

func (r *rig) source(samples []float32) *wire {
	w := r.wire(4)
	w.written = int64(len(samples))
	copy(w.floats(), samples)
	return w
}

func (w *wire) floats() []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(&w.memory[0])), w.written*w.bytes/4)
}

func (r *rig) noise(count int) []float32 {
	samples := make([]float32, count)
	for i := range samples {
		samples[i] = float32(r.random.NormFloat64())
	}
	return samples
}

func list(numbers ...float64) family.Value { return family.List(family.Reals(numbers)...) }

// add makes a block with its fewest outputs.
func (r *rig) add(name string, arguments family.Values, inputs ...*wire) *part {
	b, err := New(name, "", arguments)
	require.NoError(r, err)
	return r.place(b, inputs...)
}

func (r *rig) place(b *Block, inputs ...*wire) *part {
	p := &part{Block: b, alias: fmt.Sprint(b.Name(), "_", b.ID())}
	for _, w := range inputs {
		in := &reading{wire: w}
		w.readers, p.inputs = append(w.readers, in), append(p.inputs, in)
	}
	for _, port := range b.Recipe().Outputs.Ports {
		p.outputs = append(p.outputs, r.wire(port.Bytes()))
		p.outputs[len(p.outputs)-1].alias = p.alias
	}
	r.parts = append(r.parts, p)
	return p
}

func (p *part) out() *wire { return p.outputs[0] }

// start starts every block. Outputs that no block reads go to the host.
func (r *rig) start() {
	for _, p := range r.parts {
		connections := island.Connections{Alias: p.alias, Scheduler: p.scheduler, UpstreamAlias: func(port int) string { return p.inputs[port].alias }}
		for _, in := range p.inputs {
			connections.Inputs = append(connections.Inputs, island.Buffer{Memory: in.memory})
		}
		for _, out := range p.outputs {
			readers := len(out.readers)
			if out.host || readers == 0 {
				readers++
			}
			connections.Outputs = append(connections.Outputs, island.Buffer{Memory: out.memory, Readers: readers, Floor: r.floor})
		}
		require.NoError(r, p.Start(connections))
		r.Cleanup(p.Stop)
	}
}

// step gives a block one call, and reports whether it made progress.
func (r *rig) step(p *part) bool {
	layout, err := p.Layout()
	require.NoError(r, err)
	c := &island.Call{Inputs: make([]island.Input, len(p.inputs)), Multiple: layout.Multiple}
	c.Space = int64(1+r.random.Intn(r.largest)) * c.Multiple
	for _, out := range p.outputs {
		output := island.Output{Data: out.memory[out.written*out.bytes:]}
		for _, in := range out.readers {
			output.Backlog = max(output.Backlog, out.written-in.read)
		}
		c.Outputs = append(c.Outputs, output)
	}
	status := r.call(p.Forecast, c)
	if r.finished(status) {
		return false
	}
	for port, in := range p.inputs {
		if in.written-in.read < c.Inputs[port].Count {
			return false
		}
		c.Inputs[port].Data = in.memory[in.read*in.bytes : in.written*in.bytes]
	}
	if status == island.Full {
		return false
	}
	if c.Seen, p.tags = p.tags, nil; r.finished(r.call(p.Work, c)) {
		return false
	}
	for port, in := range p.inputs {
		in.read += c.Inputs[port].Count
	}
	for port, out := range p.outputs {
		out.written += c.Outputs[port].Count
	}
	return true
}

func (r *rig) call(method func(*island.Call) island.Status, c *island.Call) island.Status {
	if r.counts != nil {
		r.counts.Unlock()
		defer r.counts.Lock()
	}
	return method(c)
}

func (r *rig) finished(status island.Status) bool {
	require.True(r, status != island.Finished || r.mayFinish, report.Faults())
	return status == island.Finished
}

// drain calls the blocks until none makes progress.
func (r *rig) drain() {
	for moved := true; moved; {
		moved = false
		for _, i := range r.random.Perm(len(r.parts)) {
			moved = r.step(r.parts[i]) || moved
		}
	}
}

// counted returns how much the counters grow during a call.
func counted(call func()) report.Stats {
	before := report.ReadStats()
	call()
	after := report.ReadStats()
	return report.Stats{
		BytesUp: after.BytesUp - before.BytesUp, BytesDown: after.BytesDown - before.BytesDown, BytesFound: after.BytesFound - before.BytesFound,
		Launches: after.Launches - before.Launches, Compiles: after.Compiles - before.Compiles,
		LoopSteps: after.LoopSteps - before.LoopSteps, SerialSteps: after.SerialSteps - before.SerialSteps,
		DeviceBytes: after.DeviceBytes - before.DeviceBytes,
	}
}

package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/island"
	"gocuda/engine/report"
)

// books is an island.Scheduler over a rig's wires. It wakes a block's thread only for what that awaits, and has no timeout.
type books struct {
	*part
	rig      *rig
	awaited  island.Awaited
	woken    chan struct{}
	finished bool
}

func (b *books) Look(c *island.Call) error {
	defer b.rig.lock().Unlock()
	c.Space, c.Multiple = int64(b.rig.largest), b.Recipe().Rate.Multiple
	for port, in := range b.inputs {
		seen := &c.Inputs[port]
		seen.Data, seen.Available, seen.Done = in.memory[in.read*in.bytes:in.written*in.bytes], in.written-in.read, in.done
	}
	for port, out := range b.outputs {
		seen := &c.Outputs[port]
		seen.Data, seen.Backlog = out.memory[out.written*out.bytes:], out.written-out.taken
		for _, in := range out.readers {
			seen.Backlog = out.written - in.read
		}
		seen.Room = int64(len(seen.Data)) / out.bytes
	}
	return nil
}

func (b *books) Account(c *island.Call) error {
	defer b.rig.lock().Unlock()
	for port, in := range b.inputs {
		in.read += c.Inputs[port].Count
	}
	for port, out := range b.outputs {
		out.written += c.Outputs[port].Count
	}
	return nil
}

func (b *books) Await(_ *island.Call, awaited island.Awaited) {
	defer b.rig.lock().Unlock()
	if b.awaited != awaited {
		b.awaited = awaited
		b.wake(awaited)
	}
}

func (*books) WakeWriter(int) {}

func (b *books) Finish() {
	defer b.rig.lock().Unlock()
	b.finished = true
	for _, out := range b.outputs {
		out.done = true
	}
}

func (b *books) wake(news island.Awaited) {
	if b.awaited == news && news != island.Nothing {
		select {
		case b.woken <- struct{}{}:
		default:
		}
	}
}

func (r *rig) lock() *sync.Mutex {
	r.counts.Lock()
	return r.counts
}

// drive runs the blocks to their end. A source gives its items in random pieces, and the host takes its own likewise.
func (r *rig) drive(source *wire, meddle func()) {
	r.counts = new(sync.Mutex)
	var all []*books
	var blocks []*Block
	for _, p := range r.parts {
		b := &books{part: p, rig: r, woken: make(chan struct{}, 1)}
		p.scheduler, all, blocks = b, append(all, b), append(blocks, p.Block)
	}
	total := source.written
	source.written = 0
	r.start()

	var threads sync.WaitGroup
	var over atomic.Bool
	for _, b := range all {
		threads.Add(1)
		go func() {
			defer threads.Done()
			for range b.woken {
				b.Drive()
			}
		}()
	}
	threads.Add(1)
	go func() {
		defer threads.Done()
		for ; !over.Load(); time.Sleep(200 * time.Microsecond) {
			meddle()
		}
	}()
	Begin(blocks...)
	assert.Eventually(r, func() bool {
		defer r.lock().Unlock()
		source.written = min(source.written+r.random.Int63n(1<<r.random.Intn(18)), total)
		source.done = source.written == total
		for _, b := range all {
			for _, out := range b.outputs {
				out.taken = min(out.taken+r.random.Int63n(30_000), out.written)
			}
			b.wake(island.Items)
			b.wake(island.Room)
		}
		return !slices.ContainsFunc(all, func(b *books) bool { return !b.finished })
	}, 2*time.Minute, 100*time.Microsecond)
	over.Store(true)
	for _, b := range all {
		b.Stop()
		close(b.woken)
	}
	threads.Wait()
}

// Each setter gives the value that is there already, so every order of the threads has the same right answer.
func TestTheDriverChangesNoSample(t *testing.T) {
	for name, c := range map[string]struct {
		debug    string
		lazy     bool
		stations int
	}{
		"on the CPU": {"", false, 3}, "on a lazy device": {"", true, 2},
		"with few loops": {"wide", true, 3}, "with packed copies": {"wide", true, 7}, "with a lane for each loop": {"wide", true, 9},
	} {
		t.Run(name, func(t *testing.T) {
			r, d := newRig(t, c.debug), cpu.New(0)
			if r.largest = 1 << 20; c.lazy {
				d = &lazyDevice{Device: d}
			}
			x := r.noise(1_000_000)
			source := r.source(x)
			var taps [][]float64
			var ends []*wire
			var meddlers []func()
			add := r.placer(d, &meddlers)
			for i := range c.stations {
				taps = append(taps, r.taps(20+i))
				gain, shape := family.Values{"k": number(1)}, family.Values{"taps": list(taps[i]...)}
				scaled := add("multiply_const_ff", gain, gain, source)
				filter := add("fir_filter_fff", family.Values{"decimation": number(5), "taps": shape["taps"]}, shape, scaled.out())
				// Neither of these changes a sample: the loop never moves its gain, and the squelch is always open.
				level := add("agc_ff", family.Values{"rate": number(0)}, nil, filter.out())
				squelch := family.Values{"db": number(-300), "alpha": number(0.5), "gate": number(1)}
				ends = append(ends, add("pwr_squelch_ff", squelch, nil, level.out()).out())
				meddlers = append(meddlers, func() {
					_, err := level.Get("gain")
					assert.NoError(t, err)
				})
			}
			next, faults := 0, report.FaultCount()
			stats := counted(func() {
				r.drive(source, func() {
					meddlers[next%len(meddlers)]()
					next++
				})
			})
			require.Equal(t, faults, report.FaultCount(), report.Faults())
			for i, end := range ends {
				assertClose(t, convolve(x, taps[i], 5), end.floats())
			}
			assert.EqualValues(t, 4*len(x), stats.BytesUp)
			assert.Zero(t, stats.DeviceBytes)
		})
	}
}

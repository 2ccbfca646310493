package island

import (
	"sync"
	"sync/atomic"

	"github.com/pkg/errors"

	"gocuda/engine/backend"
	"gocuda/engine/compile"
	"gocuda/engine/device"
	"gocuda/engine/device/opencl"
	"gocuda/engine/env"
	"gocuda/engine/plan"
	"gocuda/engine/report"
	"gocuda/engine/run"
)

// island is twins on one device that are joined by links or share an upload. Its lock guards their executor.
type island struct {
	sync.Mutex
	// nodes lie with writers before their readers.
	nodes    []*node
	device   device.Device
	info     device.Info
	debug    env.Debug
	graph    *graph
	executor *run.Executor
	running  int
	// placed says why the island is not on its blocks' device, if it is not.
	placed string
	// gathered are the outputs of many siblings, which one copy downloads. One of their threads at a time is gathering.
	gathered  []*run.Stream
	gathering run.SingleFlight
	// opened is closed once the island is planned and compiled, or has failed.
	opened chan struct{}
	// ended is set at the first failure, or when the process exits.
	ended atomic.Bool
}

// openIslands are those that hold an executor.
var openIslands sync.Map

func newIsland(members []*node) *island {
	isl := &island{device: members[0].block.Device, debug: env.ReadDebug(), running: len(members), opened: make(chan struct{})}
	isl.info = isl.device.Info()
	var add func(*node)
	add = func(n *node) {
		if n.island != nil {
			return
		}
		n.island = isl
		for _, in := range n.inputs {
			if in.link != nil {
				add(in.link.node)
			}
		}
		isl.nodes = append(isl.nodes, n)
	}
	for _, n := range members {
		add(n)
	}
	return isl
}

// openAndUnlock plans and compiles an island that the handshake left locked.
func (isl *island) openAndUnlock() {
	defer close(isl.opened)
	defer isl.Unlock()
	defer isl.failOnPanic()
	isl.fail(isl.open())
}

// failOnPanic is deferred around work on the executor. If a panic has left that half changed, it must give no more samples.
func (isl *island) failOnPanic() {
	if cause := recover(); cause != nil {
		isl.fail(report.Panicked(cause))
	}
}

func (isl *island) open() error {
	if isl.nodes[0].onDevice() {
		isl.runOn(isl.device)
		isl.place()
	} else {
		isl.info.Name = "the host"
	}
	g, err := isl.lower()
	if err != nil {
		return err
	}
	isl.graph = g
	stages := plan.Cut(g.ops, !isl.debug.NoFuse)
	if isl.executor, err = isl.newExecutor(stages); err != nil || !isl.nodes[0].onDevice() {
		return err
	}
	openIslands.Store(isl, nil)
	isl.describe(g, stages)
	isl.findSiblings()

	uploads := map[*byte]*run.Upload{}
	for buffer, op := range g.uploads {
		if uploads[buffer], err = isl.executor.Upload(op, isl.afterAdvancing); err != nil {
			return err
		}
	}
	for _, n := range isl.nodes {
		if err := isl.attach(n, uploads); err != nil {
			return err
		}
		n.commit()
	}
	return isl.findGathered()
}

func (isl *island) newExecutor(stages []*plan.Stage) (*run.Executor, error) {
	options := run.Options{CPU: backend.CPU(), Sync: isl.debug.Sync, Poison: isl.debug.Poison}
	if isl.debug.Source {
		options.Show = func(source string) { report.Log(report.Info, source) }
	}
	return run.New(isl.device, isl.info, isl.graph.ops, stages, options)
}

// attach joins a node to the executor, and pins the buffers that its samples are copied from or to.
func (isl *island) attach(n *node, uploads map[*byte]*run.Upload) (err error) {
	for i, op := range n.ops {
		n.streams = append(n.streams, isl.executor.Stream(op))
		n.stores = n.stores || n.streams[i].Stored()
	}
	n.restore()
	for _, in := range n.inputs {
		if in.uploaded {
			in.upload = uploads[in.buffer.key()]
			n.unpin = append(n.unpin, isl.device.Pin(in.buffer.Memory))
		}
	}
	for _, out := range n.outputs {
		if !out.ghost() {
			n.unpin = append(n.unpin, isl.device.Pin(out.buffer.Memory))
		}
	}
	n.arrival, err = isl.device.NewEvent()
	return err
}

// advance launches what has been published. Siblings publish from threads of their own, at different moments, so each
// is first pulled up to its input: otherwise every one of them would need a launch to itself.
func (isl *island) advance() {
	for _, n := range isl.nodes {
		if n.sibling {
			n.pull()
		}
	}
	// Counts only grow, so if readers commit first, their writers have then committed all that they need.
	for i := len(isl.nodes) - 1; i >= 0; i-- {
		isl.nodes[i].commit()
	}
	isl.executor.Advance()
}

// use runs a call on the executor, unless the island has ended, and reports whether it is still going.
func (isl *island) use(call func()) bool {
	isl.Lock()
	defer isl.Unlock()
	defer isl.failOnPanic()
	if !isl.ended.Load() {
		call()
		isl.fail(isl.executor.Err())
	}
	return !isl.ended.Load()
}

// afterAdvancing is use, once all that has been published is launched.
func (isl *island) afterAdvancing(call func()) bool {
	return isl.use(func() {
		isl.advance()
		call()
	})
}

// fail ends the island's work. Only the first error is reported.
func (isl *island) fail(err error) {
	if err != nil && !isl.ended.Swap(true) {
		report.Fault(errors.WithMessagef(err, "gocuda: %s on %s", isl.nodes[len(isl.nodes)-1].connections.Alias, isl.info.Name))
	}
}

// leave saves a stopping node's state, and lets go of the scheduler's buffers. A step inside a later block's stage runs
// on as long as that block does, so its state is saved again when the last node leaves.
func (isl *island) leave(n *node) {
	guard := n.block.lock()
	n.awake, n.block.saved = false, make([][]byte, len(n.block.recipe.Steps))
	guard.Unlock()
	isl.afterAdvancing(n.save)

	isl.Lock()
	defer isl.Unlock()
	if isl.ended.Load() && isl.executor != nil {
		isl.executor.Drain() // a download may have been queued and not waited for
	}
	if n.arrival != nil {
		n.arrival.Close()
	}
	for _, unpin := range n.unpin {
		unpin()
	}
	if isl.running--; isl.running == 0 && isl.executor != nil {
		if !isl.ended.Swap(true) {
			for _, left := range isl.nodes {
				left.save()
				left.saveHistories()
			}
		}
		isl.executor.Close()
		openIslands.Delete(isl)
	}
}

// Shutdown quietly ends the work of every island, so that none uses a driver that is being unloaded.
func Shutdown() {
	report.SetLogger(nil)
	defer closeBatches()
	openIslands.Range(func(key, _ any) bool {
		isl := key.(*island)
		isl.use(func() {
			isl.ended.Store(true)
			isl.executor.Drain()
		})
		return true
	})
	compile.Wait()
	opencl.Shutdown()
}

package engine

import (
	"sync"
	"sync/atomic"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/device/opencl"
	"gocuda/engine/plan"
	"gocuda/engine/run"
)

// island is twins on one device that are joined by links or share an upload. Its lock guards their machine.
type island struct {
	sync.Mutex
	// nodes lie with writers before their readers.
	nodes   []*node
	device  device.Device
	info    device.Info
	debug   debugFlags
	graph   *graph
	machine *run.Machine
	running int
	// placed says why the island is not on its blocks' device, if it is not.
	placed string
	// deliveries are the exported streams of many siblings, and delivery is the turn to bring them down together.
	deliveries []*run.Stream
	delivery   run.Turn
	// opened is closed once the island is planned and compiled, or has failed.
	opened chan struct{}
	// ended is set at the first failure, or when the process exits.
	ended atomic.Bool
}

// openIslands are those that hold a machine.
var openIslands sync.Map

func newIsland(members []*node) *island {
	isl := &island{device: members[0].block.device, debug: readDebugFlags(), running: len(members), opened: make(chan struct{})}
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

// failOnPanic is deferred around work on the machine. One that a panic has left half changed must give no more samples.
func (isl *island) failOnPanic() {
	if cause := recover(); cause != nil {
		isl.fail(Panicked(cause))
	}
}

func (isl *island) open() error {
	if isl.nodes[0].block.onHost() {
		return isl.openOnHost()
	}
	isl.runOn(isl.device)
	isl.place()
	g, err := isl.draw()
	if err != nil {
		return err
	}
	isl.graph = g
	stages := plan.Cut(g.ops, !isl.debug.nofuse)
	if isl.machine, err = isl.newMachine(stages); err != nil {
		return err
	}
	openIslands.Store(isl, nil)
	isl.describe(g, stages)
	isl.findSiblings()

	uploads := map[*byte]*run.Upload{}
	for buffer, op := range g.uploads {
		if uploads[buffer], err = isl.machine.Upload(op, isl.afterAdvancing); err != nil {
			return err
		}
	}
	for _, n := range isl.nodes {
		if err := isl.attach(n, uploads); err != nil {
			return err
		}
		n.tellMachine()
	}
	return isl.findDeliveries()
}

func (isl *island) newMachine(stages []*plan.Stage) (*run.Machine, error) {
	options := run.Options{Host: hostDevice(), Sync: isl.debug.sync, Poison: isl.debug.poison}
	if isl.debug.source {
		options.Show = func(source string) { log(Info, source) }
	}
	return run.New(isl.device, isl.info, isl.graph.ops, stages, options)
}

// attach joins a node to the machine, and pins the buffers through which its samples cross.
func (isl *island) attach(n *node, uploads map[*byte]*run.Upload) (err error) {
	guard := n.block.lock()
	saved := n.block.saved
	guard.Unlock()
	for i, op := range n.ops {
		n.streams = append(n.streams, isl.machine.Stream(op))
		if i < len(saved) {
			n.streams[i].Restore(saved[i])
		}
		n.stores = n.stores || n.streams[i].Stored()
	}
	for _, h := range n.histories {
		if h.step < len(n.streams) {
			n.streams[h.step].SetHistory(h.port, h.elements)
		}
	}
	n.histories = nil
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
	// Counts only grow, so a writer that is asked after its readers has decided all that they need.
	for i := len(isl.nodes) - 1; i >= 0; i-- {
		isl.nodes[i].tellMachine()
	}
	isl.machine.Advance()
}

// use runs a call on the machine, unless the island has ended, and reports whether it is still going.
func (isl *island) use(call func()) bool {
	isl.Lock()
	defer isl.Unlock()
	defer isl.failOnPanic()
	if !isl.ended.Load() {
		call()
		isl.fail(isl.machine.Err())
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
		Fault(errors.WithMessagef(err, "gocuda: %s on %s", isl.nodes[len(isl.nodes)-1].hookup.Alias, isl.info.Name))
	}
}

// save keeps the state of a node's steps for the block's getters and its next run, unless it has been told to forget
// meanwhile.
func (n *node) save() {
	for i, stream := range n.streams {
		state := stream.Save()
		guard := n.block.lock()
		if i < len(n.block.saved) {
			n.block.saved[i] = state
		}
		guard.Unlock()
	}
}

// history is the end of what one input of a step has had.
type history struct {
	step, port int
	elements   []byte
}

// saveHistories keeps what the node's steps look back on, for a run that continues its streams.
func (n *node) saveHistories() {
	var histories []history
	for i, stream := range n.streams {
		for port, in := range n.first.Steps[i].In {
			if n.inputEnded || n.first.NoHistory || n.regathered[i] {
				continue
			}
			bytes := stream.Decided(port)
			if in.Port {
				bytes = n.inputs[in.Index].consumed * n.inputs[in.Index].bytes
			}
			if elements := stream.History(port, bytes/in.Type.Size); elements != nil {
				histories = append(histories, history{i, port, elements})
			}
		}
	}
	defer n.block.lock().Unlock()
	n.block.histories = histories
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
	if isl.ended.Load() && isl.machine != nil {
		isl.machine.Drain() // a download may have been queued and not waited for
	}
	if n.arrival != nil {
		n.arrival.Close()
	}
	for _, unpin := range n.unpin {
		unpin()
	}
	if isl.running--; isl.running == 0 && isl.machine != nil {
		if !isl.ended.Swap(true) {
			for _, left := range isl.nodes {
				left.save()
				left.saveHistories()
			}
		}
		isl.machine.Close()
		openIslands.Delete(isl)
	}
}

// Shutdown quietly ends the work of every island, so that none uses a driver that is being unloaded.
func Shutdown() {
	SetLogger(nil)
	defer closeDesks()
	openIslands.Range(func(key, _ any) bool {
		isl := key.(*island)
		isl.use(func() {
			isl.ended.Store(true)
			isl.machine.Drain()
		})
		return true
	})
	run.AwaitCompilers()
	opencl.Shutdown()
}

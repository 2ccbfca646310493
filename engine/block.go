// Package engine runs twins. It links neighbours into islands, keeps their counts, and has them computed on a
// device. It knows nothing of GNU Radio: a scheduler, or a test, calls Start, Forecast, Work and Stop.
package engine

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/pkg/errors"

	"gocuda/engine/block"
	_ "gocuda/engine/blocks" // fills the registry
	"gocuda/engine/custom"
	"gocuda/engine/device"
	"gocuda/engine/plan"
)

// Block is a twin. It outlives its runs, and keeps its values and its state between them. Its methods are safe for
// concurrent use, but only one thread at a time calls Start, Forecast, Work and Stop.
type Block struct {
	id     int64
	twin   block.Twin
	device device.Device
	// auto means that nobody named the device, so that the block may run on the CPU instead.
	auto bool
	// desk is where an array block offers its batches.
	desk chan *Batch

	// mu guards what follows, and the counts of the block's node. It is the innermost lock, after the board's and
	// the island's, and is never held while a device or a compiler works.
	mu        sync.Mutex
	recipe    *block.Recipe
	saved     [][]byte       // each step's state at the end of the last run
	histories []history      // of the last run
	scheduled []block.Change // sorted by At
	tags      []block.Tag    // on items that have not been produced yet
	node      *node          // from Start until Stop
}

var blockCount atomic.Int64

// New returns a twin on a device, which is named as for OpenDevice. It also makes the blocks of package custom.
func New(name, deviceName string, arguments block.Values) (_ *Block, err error) {
	defer func() { err = errors.WithMessage(err, "gocuda."+name) }()
	// A user's code was checked for its device, and may run on no other.
	b := &Block{id: blockCount.Add(1), auto: orDefault(deviceName) == "auto" && !custom.Makes(name)}
	if b.device, err = OpenDevice(deviceName); err != nil {
		return nil, err
	}
	if custom.Makes(name) {
		b.twin, arguments, err = custom.Define(name, arguments, b.device)
	} else if b.twin, err = block.Find(name); err == nil {
		arguments, err = b.twin.Arguments(arguments)
	}
	if err != nil {
		return nil, err
	}
	if b.recipe, err = b.twin.Recipe(block.Occasion{Changes: arguments}); err != nil {
		return nil, err
	}
	if name == custom.ArrayBlock {
		b.desk = make(chan *Batch)
	}
	return b, nil
}

func (b *Block) lock() *sync.Mutex {
	b.mu.Lock()
	return &b.mu
}

func (b *Block) named(err error) error { return errors.WithMessage(err, "gocuda."+b.twin.Name()) }

// Name returns the stock block's name.
func (b *Block) Name() string { return b.twin.Name() }

// Recipe returns what the block computes now.
func (b *Block) Recipe() *block.Recipe {
	defer b.lock().Unlock()
	return b.recipe
}

// MessagePorts returns the names of the input message ports.
func (b *Block) MessagePorts() (ports []string) {
	for port := range b.twin.Messages {
		ports = append(ports, port)
	}
	slices.Sort(ports)
	return ports
}

// position returns the first tick whose parameters are still open.
func (b *Block) position() (at block.Position) {
	if b.node != nil {
		at.Ticks = b.node.decided
		for _, in := range b.node.inputs {
			at.Consumed = append(at.Consumed, in.needed.Load())
		}
	}
	return at
}

// next returns the recipe that follows the present one at the block's position.
func (b *Block) next(o block.Occasion) (*block.Recipe, error) {
	o.Previous, o.At = b.recipe, b.position()
	if o.Wiring == (block.Wiring{}) {
		o.Wiring = b.recipe.Wiring
	}
	return b.twin.Recipe(o)
}

// Get returns a parameter's value.
func (b *Block) Get(name string) (block.Value, error) {
	p, err := b.twin.Param(name)
	if err != nil {
		return block.Value{}, b.named(err)
	}
	if !p.Moves {
		return b.Recipe().Values[name], nil
	}
	now, err := b.trial(block.Occasion{})
	if gauge, ok := now.Gauges[name]; ok {
		return gauge.Read(b.state(gauge.Step)), b.named(err)
	}
	return now.Readings[name], b.named(err)
}

// trial returns the recipe that would take over now. Its readings are those at the block's position.
func (b *Block) trial(o block.Occasion) (*block.Recipe, error) {
	defer b.lock().Unlock()
	return b.next(o)
}

// state returns a step's state after all that the block has decided, or else at the end of its last run.
func (b *Block) state(step int) (state []byte) {
	if n := b.running(); n != nil {
		if isl := board.islandOf(n); isl != nil && isl.afterAdvancing(func() { state = n.streams[step].Save() }) {
			return state
		}
	}
	defer b.lock().Unlock()
	if step < len(b.saved) {
		return b.saved[step]
	}
	return nil
}

// Set changes parameters together, from the block's next item on. If it fails, nothing has changed. Where the change
// needs another kernel, the call waits for the compiler, and the stream goes on meanwhile.
func (b *Block) Set(changes block.Values) error {
	changes, err := b.twin.Changes(changes)
	if err == nil {
		err = b.precompile(block.Occasion{Changes: changes})
	}
	if err != nil {
		return b.named(err)
	}
	defer b.lock().Unlock()
	return b.named(b.change(block.Occasion{Changes: changes}))
}

// precompile readies the kernels that a running block would need after a change. Only a loop's code can change.
func (b *Block) precompile(o block.Occasion) error {
	n := b.running()
	if n == nil {
		return nil
	}
	isl := board.islandOf(n)
	if isl == nil {
		return nil
	}
	<-isl.opened
	ownsLoop := func(op *plan.Op) bool { return op.Form.Loop != nil }
	if isl.ended.Load() || !slices.ContainsFunc(n.ops, ownsLoop) {
		return nil
	}
	recipe, err := b.trial(o)
	for i, op := range n.ops {
		if err == nil && ownsLoop(op) && i < len(recipe.Steps) {
			err = n.streams[i].Precompile(n.form(recipe, i))
		}
	}
	return err
}

// change puts a new recipe in force at the block's position.
func (b *Block) change(o block.Occasion) error {
	recipe, err := b.next(o)
	if err != nil {
		return err
	}
	if b.recipe = recipe; recipe.Forget {
		b.saved = nil
	}
	for _, tag := range recipe.Tags.Marks {
		tag.Offset = b.position().Ticks
		if !tag.Stacks {
			b.tags = slices.DeleteFunc(b.tags, func(t block.Tag) bool { return t.Key == tag.Key && t.Offset == tag.Offset })
		}
		b.tags = append(b.tags, tag)
	}
	if b.node != nil {
		b.node.renew(recipe)
	}
	return nil
}

// Post hands the block a message. One that it cannot follow is logged, and the stream goes on.
func (b *Block) Post(port string, message block.Message) {
	handler, ok := b.twin.Messages[port]
	if !ok {
		b.warn(errors.Errorf("has no message port %q", port))
		return
	}
	changes, err := handler(message)
	b.warn(errors.WithMessagef(err, "on port %s", port))
	defer b.lock().Unlock()
	for _, c := range changes {
		switch c.Values, err = b.twin.Changes(c.Values); {
		case err != nil:
			b.warn(errors.WithMessagef(err, "on port %s", port))
		case c.At == nil:
			b.warn(b.change(block.Occasion{Changes: c.Values, ByMessage: true}))
		case *c.At >= b.position().Ticks:
			i := sort.Search(len(b.scheduled), func(i int) bool { return *b.scheduled[i].At > *c.At })
			b.scheduled = slices.Insert(b.scheduled, i, c)
		}
	}
}

func (b *Block) warn(err error) {
	if err != nil {
		log(Warning, b.named(err).Error())
	}
}

package engine

import (
	"fmt"

	"github.com/pkg/errors"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

// Layout is what a block asks of the scheduler before buffers are made.
type Layout struct {
	Inputs, Outputs block.Side
	History         int64
	Tags            block.TagRules
	// RateOut over RateIn is the block's relative rate.
	RateOut, RateIn int64
	// Multiple is the fewest outputs that come at once.
	Multiple int64
	// InputItems is the size wanted of each input's buffer, and OutputItems of each output's.
	InputItems, OutputItems int64
}

// Wire tells a block that is not running how many of its ports are connected.
func (b *Block) Wire(inputs, outputs int) error {
	defer b.lock().Unlock()
	if b.node != nil {
		return nil
	}
	within := func(count int, side block.Side) bool { return count >= side.Min && count <= side.Max }
	if !within(inputs, b.recipe.Inputs) || !within(outputs, b.recipe.Outputs) {
		return b.named(errors.WithStack(block.BadArgument(fmt.Sprintf("cannot run with %d inputs and %d outputs", inputs, outputs))))
	}
	return b.named(b.change(block.Occasion{Wiring: block.Wiring{Inputs: inputs, Outputs: outputs}}))
}

// Layout returns what the block asks for now.
func (b *Block) Layout() (Layout, error) {
	bytes, err := inputBufferBytes()
	if err != nil {
		return Layout{}, b.named(err)
	}
	r := b.Recipe()
	layout := Layout{
		Inputs: r.Inputs, Outputs: r.Outputs, History: r.History, Tags: r.Tags,
		RateOut: r.Pace.Out, RateIn: r.Pace.In, Multiple: r.Pace.Multiple,
	}
	for _, input := range r.Inputs.Ports {
		layout.InputItems = max(layout.InputItems, bytes/input.Bytes(), 2*(r.Pace.Granule()+r.History))
	}
	for _, output := range r.Outputs.Ports {
		layout.OutputItems = max(layout.OutputItems, kernel.CeilDiv(max(outputBufferBytes, r.Host.Buffer), output.Bytes()), 2*layout.Multiple, 2*r.Packet)
	}
	return layout, nil
}

// Buffer is one of the scheduler's buffers, as a block sees it at Start.
type Buffer struct {
	// Memory covers every address that Work will be given. Blocks that share a buffer pass the same memory.
	Memory []byte
	// Readers counts all that read an output.
	Readers int
	// Floor is the items that must fit in an output for the sake of readers that are not twins, or of the user.
	Floor int64
}

// Hookup is a block's place in a flowgraph.
type Hookup struct {
	Alias           string
	Inputs, Outputs []Buffer
	// UpstreamAlias returns the alias tag on an input, or "". It is called once, between Start and Stop, from the
	// thread of whichever twin works first.
	UpstreamAlias func(port int) string
	// Resumes means that the run continues the streams of the last, so that filters keep their history.
	Resumes bool
}

// Start begins a run, with all item counts at 0. Every twin of a flowgraph starts before any of them works.
func (b *Block) Start(hookup Hookup) error {
	if err := b.Wire(len(hookup.Inputs), len(hookup.Outputs)); err != nil {
		return err
	}
	board.Lock()
	defer board.Unlock()
	defer b.lock().Unlock()
	if b.node != nil {
		return b.named(errors.New("is running already"))
	}
	b.node = newNode(b, hookup)
	if hookup.Resumes {
		b.node.histories = b.histories
	}
	b.histories = nil
	board.add(b.node)
	return nil
}

// Open links the blocks that are running, and returns once their islands are planned and compiled, all side by side.
// All twins that share buffers with them, directly or through each other, must have started. Without this call, a
// block's first Forecast does the same.
func Open(blocks ...*Block) {
	var islands []*island
	for _, b := range blocks {
		if n := b.running(); n != nil {
			for _, isl := range board.handshake(n) {
				go isl.openAndUnlock()
				islands = append(islands, isl)
			}
			islands = append(islands, n.island)
		}
	}
	for _, isl := range islands {
		<-isl.opened
	}
}

func (b *Block) running() *node {
	defer b.lock().Unlock()
	return b.node
}

// Stop ends the block's run. Its neighbours may go on, and the last of an island to stop releases the island.
func (b *Block) Stop() {
	n := b.running()
	if n == nil {
		return
	}
	if isl := board.withdraw(n); isl != nil {
		isl.leave(n)
	}
	defer b.lock().Unlock()
	// Oscillators go on from where they are, and a change that met no item still gets its tag.
	if recipe, err := b.next(block.Occasion{Restart: true}); err == nil {
		b.recipe = recipe
	}
	for i := range b.tags {
		b.tags[i].Offset = 0
	}
	b.node = nil
}

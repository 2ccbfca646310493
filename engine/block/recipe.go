package block

import "gocuda/engine/kernel"

// Stream names a stream inside a recipe: an input port, or the result of a step.
type Stream struct {
	Index int
	Port  bool
	Type  kernel.Type
}

// Step is one shape applied to some streams.
type Step struct {
	Shape kernel.Shape
	In    []Stream
	Out   kernel.Type
}

// Recipe is what a block computes under one set of values. Across a change, a block's recipes have the same ports
// and the same steps, wired alike.
type Recipe struct {
	Values          Values
	Wiring          Wiring
	Inputs, Outputs Side
	Steps           []Step
	// Host is the work of a block that has no steps.
	Host Host
	// Kept are the results that are computed though no output shows them.
	Kept []Port
	Pace Pace
	// Flushes is set by Builder.Flush.
	Flushes bool
	// History is what stock's history() returns.
	History int64
	// NoHistory is set by Builder.KeepNoHistory.
	NoHistory bool
	// Packet is the most items that a reader may wait for, if the block knows.
	Packet int64
	Tags   TagRules
	Survey Survey
	// Forget clears the steps' state where this recipe takes over.
	Forget bool
	// Readings are the values of parameters that move, where this recipe takes over.
	Readings Values
	// Gauges read the other parameters that move from the state of a step.
	Gauges map[string]Gauge

	start    Position
	earlier  int64
	inputEnd int64
	memo     map[string]any
}

// Gauge reads a parameter from the state of a step.
type Gauge struct {
	Step int
	// Read is given no bytes before the step has run.
	Read func(state []byte) Value
}

// Position is how far a block has come in a run.
type Position struct {
	Ticks int64
	// Consumed are the items taken from each input. It is empty before the run.
	Consumed []int64
}

func (p Position) consumed(port int) int64 {
	if port >= len(p.Consumed) {
		return 0
	}
	return p.Consumed[port]
}

// Wiring is what a block learns from its flowgraph.
type Wiring struct {
	// Inputs and Outputs count the connected ports.
	Inputs, Outputs int
	// Element is the type that an untyped block's neighbours would have it move.
	Element kernel.Type
}

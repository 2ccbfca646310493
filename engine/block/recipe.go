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

// Port is a stream as GNU Radio sees it: items of Width elements.
type Port struct {
	Stream
	Width int64
}

// Bytes returns the size of an item.
func (p Port) Bytes() int64 { return p.Width * p.Type.Size }

// Side is a block's inputs or its outputs.
type Side struct {
	Ports []Port
	// Min and Max bound how many may be connected.
	Min, Max int
}

// Pace ties a block's item counts together. All its outputs advance as one.
type Pace interface {
	// Needs returns how many items an input must have supplied for so many outputs in all.
	Needs(port int, produced int64) int64
	// Multiple is the fewest outputs that come at once.
	Multiple() int64
	// Rate is the outputs for so many inputs, by which tags move.
	Rate() (out, in int64)
}

// Ratio is the pace of a block that takes In items from each input for every Out that it gives.
type Ratio struct{ In, Out int64 }

// Needs implements Pace.
func (r Ratio) Needs(_ int, produced int64) int64 { return kernel.CeilDiv(produced, r.Out) * r.In }

// Multiple implements Pace.
func (r Ratio) Multiple() int64 { return r.Out }

// Rate implements Pace.
func (r Ratio) Rate() (out, in int64) { return r.Out, r.In }

// Tag is a stream tag that a block puts on its first output, where a change takes effect.
type Tag struct {
	Key   string
	Value float64
	// Signed makes the block's alias the tag's source.
	Signed bool
}

// Recipe is what a block computes under one set of values. Across a change, a block's recipes have the same ports
// and the same steps, wired alike.
type Recipe struct {
	Values          Values
	Wiring          Wiring
	Inputs, Outputs Side
	Steps           []Step
	Pace            Pace
	// History is what stock's history() returns.
	History int64
	Tags    []Tag
	// Forget clears the steps' state where this recipe takes over.
	Forget bool
	// Readings are the values of parameters that move, where this recipe takes over.
	Readings map[string]float64

	memo map[string]any
}

// Wiring is what a block learns from its flowgraph.
type Wiring struct {
	// Inputs and Outputs count the connected ports.
	Inputs, Outputs int
	// Element is the type that an untyped block's neighbours would have it move.
	Element kernel.Type
}

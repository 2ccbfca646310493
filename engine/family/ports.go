package family

import "gocuda/engine/kernel"

// Item is what a port carries: Width elements of a type.
type Item struct {
	Type  kernel.Type
	Width int64
}

// Bytes returns the size of an item.
func (i Item) Bytes() int64 { return i.Width * i.Type.Size }

// Port is a stream as GNU Radio sees it: items of Width elements.
type Port struct {
	Stream
	Width int64
}

// Bytes returns the size of an item.
func (p Port) Bytes() int64 { return p.Width * p.Type.Size }

// Side is a block's inputs or its outputs.
type Side struct {
	// Ports are those that are connected.
	Ports []Port
	// Min and Max bound how many may be connected.
	Min, Max int
	// Sizes are the bytes of an item on each port, connected or not. The last also holds for all further ports.
	Sizes []int64
}

// Element returns the type in which an untyped block moves items of a size, and how many make an item.
func (b *Builder) Element(itemBytes int64) (t kernel.Type, width int64) {
	for _, t = range []kernel.Type{b.Wiring.Element, kernel.U64, kernel.I32, kernel.I16, kernel.U8} {
		if t != Untyped && itemBytes%t.Size == 0 {
			break
		}
	}
	return t, itemBytes / t.Size
}

// Input declares the block's one input, whose items are width elements.
func (b *Builder) Input(t kernel.Type, width int64) Stream { return b.Inputs(t, width, 1, 1)[0] }

// Inputs declares between least and most inputs of one kind, and returns those that are connected.
func (b *Builder) Inputs(t kernel.Type, width int64, least, most int) []Stream {
	return b.MixedInputs(least, most, Item{t, width})
}

// MixedInputs is Inputs with an Item for each port. The last also holds for all further ports.
func (b *Builder) MixedInputs(least, most int, items ...Item) (streams []Stream) {
	side := newSide(least, most, items)
	for port := range max(b.Wiring.Inputs, least) {
		item := items[min(port, len(items)-1)]
		streams = append(streams, Stream{Index: port, Port: true, Type: item.Type})
		side.Ports = append(side.Ports, Port{streams[port], item.Width})
	}
	b.recipe.Inputs = side
	return streams
}

// Output declares the result of a step as the block's one output, whose items are width elements.
func (b *Builder) Output(result Stream, width int64) {
	b.Outputs(width, 1, 1, func(int, int) Stream { return result })
}

// Outputs declares between least and most outputs of one kind, and calls result for each that is connected. Each
// result must come from a step of its own: an input, or another output's result, will not do.
func (b *Builder) Outputs(width int64, least, most int, result func(port, ports int) Stream) {
	b.MixedOutputs(least, most, result, Item{Width: width})
	for _, port := range b.recipe.Outputs.Ports {
		b.recipe.Outputs.Sizes[0] = port.Bytes()
	}
}

// MixedOutputs is Outputs with an Item for each port. The last also holds for all further ports.
func (b *Builder) MixedOutputs(least, most int, result func(port, ports int) Stream, items ...Item) {
	side, ports := newSide(least, most, items), max(b.Wiring.Outputs, least)
	if b.Wiring == (Wiring{}) {
		ports = max(ports, 1)
	}
	for port := range ports {
		side.Ports = append(side.Ports, Port{result(port, ports), items[min(port, len(items)-1)].Width})
	}
	b.recipe.Outputs = side
}

func newSide(least, most int, items []Item) Side {
	side := Side{Min: least, Max: most}
	for _, item := range items {
		side.Sizes = append(side.Sizes, item.Bytes())
	}
	return side
}

// Parallel declares between least and most inputs and as many outputs. result computes each output from its input.
func (b *Builder) Parallel(in Item, outWidth int64, least, most int, result func(x Stream) Stream) {
	x := b.Inputs(in.Type, in.Width, least, most)
	if w := b.Wiring; w.Inputs != w.Outputs {
		b.Refuse("it needs as many outputs as inputs, got %d and %d", w.Outputs, w.Inputs)
	}
	b.Outputs(outWidth, least, most, func(port, _ int) Stream { return result(x[min(port, len(x)-1)]) })
}

// Keep makes a step run although no output reads it, as a probe's must. It has width elements for each tick.
func (b *Builder) Keep(result Stream, width int64) {
	b.recipe.Kept = append(b.recipe.Kept, Kept{Port{result, width}, 1})
}

// Kept is a stream that no output reads. It has one item for Every so many ticks.
type Kept struct {
	Port
	Every int64
}

// Through declares a block that is one step from the variant's input type to its output type.
func (b *Builder) Through(shape kernel.Shape, width int64) {
	b.Output(b.Apply(shape, b.Out, b.Input(b.In, width)), width)
}

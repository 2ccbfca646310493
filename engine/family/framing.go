package family

import "gocuda/engine/kernel"

// Framing describes a block that works on packets. The host finds where each begins and ends, and enters it in the tables of
// the block's steps. The device then computes a whole table in one launch.
type Framing struct {
	// Next is given to Builder.Frame.
	Next func(*Framer) bool
	// Steps are those that have a table.
	Steps []PacketStep
	// Surveyed is the input whose items are the block's ticks. The steps of Builder.OnEvent read no other.
	Surveyed int
	// Further is set by Builder.OutputOfPackets.
	Further *Further
}

// Further is the rate of an output that plain steps compute from a step's packets: Out items for each In.
type Further struct {
	From    Stream
	In, Out int64
}

// PacketStep is a step that has a table of packets, and whose items are Width elements.
type PacketStep struct {
	Port
	// Asked means that the host reads its items, with Framer.Ask.
	Asked bool
}

// Frame makes the block one of packets, with a nominal rate of out items for in. Whenever the outputs have room, next
// enters one more packet and returns true. If it cannot, it returns false, and is called again once more input has come:
// what Framer.Has found missing, or else any. The block finishes when such an input has ended.
//
// The block has all its outputs from ForPackets, or one from OutputOfPackets. Unless it sets another policy afterwards, it
// passes on only the tags that next gives to the Framer. A change of parameters holds from the next packet that is entered.
func (b *Builder) Frame(in, out int64, next func(*Framer) bool) {
	b.Framing.Next, b.Rate = next, Varying(in, out, OneForOne().Required)
	b.Tags.Policy, b.Tags.Framed = Dropped, true
}

// ForPackets adds a step whose packets come from Framer.Add. Its shape's Tiling has ForPackets, as that of shape.Packets does.
// It may read only the block's inputs.
func (b *Builder) ForPackets(shape kernel.Shape, out Item, in ...Stream) Stream {
	result := b.Apply(shape, out.Type, in...)
	b.Framing.Steps = append(b.Framing.Steps, PacketStep{Port: Port{result, out.Width}})
	return result
}

// OutputOfPackets declares the block's one output, which plain steps compute from a step of ForPackets. They give out
// elements for each row of in, and every packet is whole rows. Their parameters must not change.
func (b *Builder) OutputOfPackets(result, packets Stream, in, out int64) {
	b.Output(result, 1)
	b.Framing.Further = &Further{packets, in, out}
}

// AboutPackets is ForPackets for a step that gives the host one item about each packet of Framer.Ask, such as a verdict.
func (b *Builder) AboutPackets(shape kernel.Shape, out Item, in ...Stream) Stream {
	result := b.ForPackets(shape, out, in...)
	b.Framing.Steps[len(b.Framing.Steps)-1].Asked = true
	return result
}

// ReadBack returns the steps whose streams the host waits for: first those of the events, and then those that are Asked.
func (r *Recipe) ReadBack() (steps []int) {
	for _, event := range r.DataDependent.Events {
		steps = append(steps, event.Step)
	}
	for _, step := range r.Framing.Steps {
		if step.Asked {
			steps = append(steps, step.Index)
		}
	}
	return steps
}

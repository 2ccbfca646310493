package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// floatSockets returns Companion's ports for a loop: the samples, then an optional float output for each label.
func floatSockets(labels ...string) []family.Socket {
	sockets := []family.Socket{{}}
	for _, label := range labels {
		sockets = append(sockets, family.Socket{Label: label, Type: "float", Optional: true})
	}
	return sockets
}

// carrierRows applies a loop that removes a carrier. Each row of its result is a sample, followed by the frequency, the
// phase and the error if any of their ports is connected.
func carrierRows(b *family.Builder, loop shape.Feedback, x family.Stream) (rows family.Stream, width int64) {
	outputs := b.Wiring.Outputs
	if loop.Width = 1; outputs > 1 {
		loop.Width = 3
		loop.State[1].Tolerance /= 8 // the frequency, which is now an output
	}
	// The phase output includes whole turns, which a chunk from a guessed state cannot know.
	loop.Serial = loop.Serial || outputs > 2
	return b.Feedback(loop, kernel.CF32, x), loop.Width
}

// carrierOutputs declares the samples as output 0, and the other columns of carrierRows as optional outputs.
func carrierOutputs(b *family.Builder, samples, rows family.Stream) {
	b.MixedOutputs(1, 4, func(port, _ int) family.Stream {
		if port == 0 {
			return samples
		}
		return b.Column(rows, kernel.F32, 6, int64(port+1))
	}, family.Item{Type: kernel.CF32, Width: 1}, family.Item{Type: kernel.F32, Width: 1})
}

package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// loopSockets are the outputs of a loop that takes a carrier off.
var loopSockets = []family.Socket{
	{}, {Label: "frequency", Type: "float", Optional: true}, {Label: "phase", Type: "float", Optional: true},
	{Label: "error", Type: "float", Optional: true},
}

// lockedRows applies such a loop. If further outputs are connected, its frequency, phase and error follow the sample in
// each row.
func lockedRows(b *family.Builder, loop shape.Feedback, x family.Stream) (rows family.Stream, width int64) {
	outputs := b.Wiring.Outputs
	if loop.Width = 1; outputs > 1 {
		loop.Width = 3
		loop.State[1].Tolerance /= 8 // the frequency, which is now an output
	}
	// Stock's phase remembers whole turns.
	loop.Serial = loop.Serial || outputs > 2
	return b.Feedback(loop, kernel.CF32, x), loop.Width
}

// loopOutputs declares the samples, and the further outputs from lockedRows.
func loopOutputs(b *family.Builder, samples, rows family.Stream) {
	b.MixedOutputs(1, 4, func(port, _ int) family.Stream {
		if port == 0 {
			return samples
		}
		return b.Column(rows, kernel.F32, 6, int64(port+1))
	}, family.Item{Type: kernel.CF32, Width: 1}, family.Item{Type: kernel.F32, Width: 1})
}

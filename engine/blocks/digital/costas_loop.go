package digital

import (
	"math"
	"slices"

	"gocuda/engine/blocks/control"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.costas_loop",
	Doc: `Locks to the carrier of BPSK, QPSK or 8PSK, and takes it off.

	y[n] = x[n] · exp(−j · phase)

Further outputs give the frequency, the phase and the error. A phase_est tag sets the phase, and a number on the noise
port sets the noise's power in dB.` + control.Doc,
	Differs:  control.Differs + " With its phase output connected, or with use_snr, it runs serially.",
	Variants: family.Suffixes("cc"),
	Params: slices.Concat([]family.Param{
		control.Bandwidth,
		{Name: "order", Type: kernel.I32, Doc: "2, 4 or 8."},
		{Name: "use_snr", Type: family.Bool, Default: false, Doc: "Softens the decisions by the noise's power."},
		{Name: "noise", Type: kernel.F32, Range: family.Finite, Default: 0.0, Hidden: true},
		{Name: "error", Type: kernel.F32, Default: 0.0, Hidden: true, Get: "error", Moves: true, Doc: "The last error."},
	}, control.FixedLimits(1), control.Params()),
	Base:     control.Base,
	Methods:  control.Methods,
	Messages: family.Handlers{"noise": family.Sets("noise", "noise")},
	Companions: []family.Companion{{
		ID: "digital_costas_loop_cc", Label: "Costas Loop", Category: family.Synchronizers,
		Fields:  []family.Field{{For: "loop_bw", ID: "w", Label: "Loop Bandwidth"}, {For: "use_snr", Label: "Use SNR", Hide: "part"}},
		Outputs: floatSockets("frequency", "phase", "error"),
	}},
	Build: buildCostasLoop,
})

func buildCostasLoop(b *family.Builder) {
	order := b.Int("order")
	if order != 2 && order != 4 && order != 8 {
		b.Refuse("order must be 2, 4 or 8, got %d", order)
		return
	}
	b.OnTag("phase_est", func(phase family.Value) family.Values { return family.Values{"phase": phase} })
	control.DeriveGains(b, "loop_bw")
	state, gains := control.Loop(b, order)
	noise := kernel.Float("noise", math.Pow(10, b.Float("noise")/10))
	loop := shape.Feedback{
		Func:   shape.Call(kernels.File("costas_loop"), gains, kernel.Const(order), kernel.Const(b.Int("use_snr")), noise),
		Shared: []kernel.File{control.File},
		State:  append(state, kernel.Variable{Name: "error", Tolerance: kernel.Ignored}),
		// Stock's soft decisions are not symmetric.
		Serial: b.Bool("use_snr"),
	}
	rows, width := carrierRows(b, loop, b.Input(b.In, 1))
	carrierOutputs(b, b.Column(rows, kernel.CF32, width, 0), rows)
}

package digital

import (
	"slices"

	"gocuda/engine/blocks/control"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.constellation_receiver",
	Doc: `Locks to the carrier of any constellation, and decides which symbol was sent.

	z[n] = x[n] · exp(j · phase)
	y[n] = constellation.decision_maker(z[n])

The error is the angle from z to the decided point. Further outputs give the error, the phase, the frequency and z. A
message or a tag named rotate_phase adds its number to the phase, and one named set_constellation brings a
constellation's as_pmt().` + control.Doc + followsConstellation,
	Differs: control.Differs + " With its phase output connected, it runs serially. It fills each output that is connected, " +
		"where stock fills the further ones only if all are. It coasts over zeros and NaN, where stock takes an error of 0 " +
		"or ±π from a zero's sign, and keeps a NaN. A tag of any key may make stock step its loop twice through some " +
		"samples, and obey a tag twice; the twin does neither.",
	Variants: family.Suffixes("cb"),
	Params: slices.Concat([]family.Param{
		{Name: "constellation", Type: family.Object, Doc: "One of stock's constellation objects, of one dimension."},
		control.Bandwidth,
		{Name: "fmin", Type: kernel.F32, Range: control.Frequencies, Doc: "The lowest frequency."},
		{Name: "fmax", Type: kernel.F32, Range: control.Frequencies, Doc: "The highest frequency."},
	}, control.FixedLimits(0), control.Params(), slicerParams),
	Example: family.Values{"dimensionality": family.Number(1)},
	Base:    "carrier.Receiver",
	Methods: append([]string{"phase_error_tracking(phase_error)"}, control.Methods...),
	Messages: family.Handlers{
		"rotate_phase": family.Sets("phase_nudge", "rotate_phase"),
		"set_constellation": func(m family.Message) ([]family.Change, error) {
			return []family.Change{{Values: slicerValues(m.Entries[""])}}, nil
		},
	},
	Companions: []family.Companion{{
		ID: "digital_constellation_receiver_cb", Label: "Constellation Receiver", Category: family.SymbolCoding,
		Fields: []family.Field{
			{For: "constellation", Label: "Constellation Object"}, {For: "loop_bw", Label: "Loop Bandwidth"},
			{For: "fmin", Label: "Minimum Frequency"}, {For: "fmax", Label: "Maximum Frequency"},
			{ID: "showports", Label: "Show Msg Ports", Type: "bool", Default: "False", Options: []string{"True", "False"}, Hide: "part"},
		},
		HideMessages: "${not showports}",
		Outputs:      append(floatSockets("error", "phase", "frequency"), family.Socket{Label: "symbol", Type: "complex", Optional: true}),
	}},
	Build: buildConstellationReceiver,
})

func buildConstellationReceiver(b *family.Builder) {
	if dimensions := b.Int("dimensionality"); dimensions != 1 {
		b.Refuse("constellation must have one dimension, got %d", dimensions)
	}
	if b.Initial() {
		b.Derive("min_freq", b.Float("fmin"))
		b.Derive("max_freq", b.Float("fmax"))
	}
	b.OnTag("rotate_phase", func(angle family.Value) family.Values { return family.Values{"phase_nudge": angle} })
	b.OnTag("set_constellation", slicerValues)
	control.DeriveGains(b, "loop_bw")
	state, gains := control.Loop(b, b.Int("symmetry"))
	slicer := pointsArg(b)
	step := shape.Call(kernels.File("constellation_receiver"), gains, slicer)
	// All seams of a job are judged by one period. A job ends where a define changes, so no chunk spans two symmetries.
	step.Defines = kernel.Defines{"SYMMETRY": b.Int("symmetry")}
	loop := shape.Feedback{Func: step, Shared: []kernel.File{control.File, slicerFile}, State: state}
	rows, width := carrierRows(b, loop, b.Input(b.In, 1))

	// The decisions are taken again here, once the engine has turned any chunk that locked a symmetry away.
	b.Effort = 4
	float := family.Item{Type: kernel.F32, Width: 1}
	b.MixedOutputs(1, 5, func(port, _ int) family.Stream {
		switch port {
		case 0:
			decide := shape.Call(kernels.File("received_symbol").After(slicerFile), slicer)
			return b.Apply(shape.Map(decide), kernel.U8, b.Column(rows, kernel.CF32, width, 0))
		case 4:
			return b.Apply(shape.Conjugate(), kernel.CF32, b.Column(rows, kernel.CF32, width, 0))
		}
		return b.Column(rows, kernel.F32, 2*width, int64(port+1))
	}, family.Item{Type: kernel.U8, Width: 1}, float, float, float, family.Item{Type: kernel.CF32, Width: 1})
}

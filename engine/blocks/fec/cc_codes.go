package fec

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// The members of modes.
const (
	streaming = iota
	terminated
	truncated
	tailbiting
)

var modes = &family.Enum{Class: "fec._cc_mode_t", Members: []string{"CC_STREAMING", "CC_TERMINATED", "CC_TRUNCATED", "CC_TAILBITING"}}

// The arguments of a code.
var (
	frameSize  = family.Param{Name: "frame_size", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1 << 26}, Doc: "Bits in a frame."}
	constraint = family.Param{Name: "k", Type: kernel.I64, Range: &family.Range{Min: 2, Max: 31}, Doc: "The constraint length."}
	rate       = family.Param{Name: "rate", Type: kernel.I64, Doc: "Symbols for each bit."}
	polys      = family.Param{
		Name: "polys", Type: kernel.I32, Length: &family.Range{Min: 2, Max: 1024},
		Doc: "A polynomial for each symbol. Bit j taps the input j steps ago, and a minus sign inverts the symbol.",
	}
	startState = family.Param{Name: "start_state", Type: kernel.I32, Default: 0, Doc: "The register before a frame, newest bit lowest."}
	endState   = family.Param{Name: "end_state", Type: kernel.I32, Default: -1, Doc: "The register after a terminated frame; -1 takes the likeliest."}
	mode       = family.Param{Name: "mode", Type: kernel.I32, Enum: modes, Default: streaming, Doc: "How frames begin and end."}
	padded     = family.Param{Name: "padded", Type: family.Bool, Default: false, Doc: "Whether a terminated frame's tail is filled up to whole bytes."}
)

// codeParams returns a code's arguments as hidden parameters, which a block's Base copies from the code object.
func codeParams() []family.Param {
	params := []family.Param{frameSize, constraint, polys, startState, endState, mode, padded}
	params[0].Default, params[1].Default, params[2].Default = 2048, 7, []float64{79, 109}
	for i := range params {
		params[i].Hidden = true
	}
	return params
}

// code is a convolutional code, and the frames that it makes.
type code struct {
	bits, k, start, mode int64
	polys                []complex128
	// tail and padding are the symbols that follow those of a frame's bits.
	tail, padding int64
}

func codeOf(b *family.Builder) code {
	c := code{bits: b.Int("frame_size"), k: b.Int("k"), mode: b.Int("mode"), polys: b.List("polys")}
	c.start = c.state(b.Int("start_state"))
	if c.mode == terminated {
		if c.tail = c.rate() * (c.k - 1); b.Bool("padded") {
			c.padding = -c.tail & 7
		}
	}
	return c
}

func (c code) rate() int64            { return int64(len(c.polys)) }
func (c code) state(word int64) int64 { return word & (1<<(c.k-1) - 1) }
func (c code) symbols() int64         { return c.rate()*c.bits + c.tail + c.padding }

// coderParams returns the first parameters of an encoder or a decoder.
func coderParams(kind string) []family.Param {
	size := func(name string) family.Param {
		return family.Param{Name: name, Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1}, Doc: "It is 1 for these codes."}
	}
	return []family.Param{
		{Name: "my_" + kind, Type: family.Object, Doc: "What gocuda.cc_" + kind + ".make returned."},
		size("input_item_size"), size("output_item_size"),
	}
}

var byteSizes = family.Values{"input_item_size": family.Number(1), "output_item_size": family.Number(1)}

// coderBlock returns the Companion of a block whose parameters start with coderParams.
func coderBlock(id, label, kind string, fields ...family.Field) []family.Companion {
	return []family.Companion{{
		ID: id, Label: label, Category: family.ErrorCoding,
		Fields: append([]family.Field{
			{For: "my_" + kind, ID: kind, Label: "Code", Default: kind + "_variable"},
			{ID: "itype", Label: "Input Type", Type: "enum", Options: []string{"byte"}, Hide: "part"},
			{ID: "otype", Label: "Output Type", Type: "enum", Options: []string{"byte"}, Hide: "part"},
		}, fields...),
		Args: map[string]string{"input_item_size": "1", "output_item_size": "1"},
	}}
}

// definition declares the function that makes a code, and Companion's variable for it.
func definition(kind, label string, category family.Category, states []family.Param, fields ...family.Field) *family.Family {
	dimension := func(n string) family.Field {
		return family.Field{
			ID: "dim" + n, Label: "Dimension " + n, Type: "int", Default: "1", Hide: "${'none' if int(ndim) >= " + n + " else 'all'}",
		}
	}
	return family.Register(family.Family{
		Stock: "fec.cc_" + kind + ".make",
		Doc: "Defines a convolutional code for the " + kind + "s.\n\nIt returns stock's own object, which stock blocks " +
			"take too, and records the arguments, which that object does not reveal.",
		Variants: family.Only(kernel.U8, kernel.U8),
		Params:   slices.Concat([]family.Param{frameSize, constraint, rate, polys}, states, []family.Param{mode, padded}),
		Companions: []family.Companion{{
			ID: "variable_cc_" + kind + "_def", Label: label, Category: category,
			Variable: "${'[' * int(ndim)}%s${''.join(' for _ in range(' + str(n) + ')]' for n in [dim2, dim1][2 - int(ndim):])}",
			Fields: append([]family.Field{
				{For: "frame_size", ID: "framebits", Label: "Frame Bits", Default: "2048"},
				{For: "k", Label: "Constraint Length", Default: "7"}, {For: "rate", Label: "Symbols per Bit", Default: "2"},
				{For: "polys", Label: "Polynomials", Default: "[79,109]"}, {For: "start_state", ID: "state_start"},
				{For: "padded", ID: "padding", Label: "Byte Padding"},
				{ID: "ndim", Label: "Parallelism", Type: "enum", Default: "0", Options: []string{"0", "1", "2"}},
				dimension("1"), dimension("2"),
			}, fields...),
			Asserts: []string{"${min([1, dim1, dim2][:1 + int(ndim)]) >= 1}"},
		}},
	})
}

var (
	_ = definition("encoder", "CC Encoder Definition", family.Encoders, []family.Param{startState})
	_ = definition("decoder", "CC Decoder Definition", family.Decoders, []family.Param{startState, endState},
		family.Field{For: "end_state", ID: "state_end"}, family.Field{ID: "value", Type: "raw", Default: `"ok"`, Hide: "all"})
)

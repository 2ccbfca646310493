package digital

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.correlate_access_code",
	Doc: `Delays bits by 64 items, and flags the first after each access code.

Bit 0 of each output is the lowest bit of an input, and bit 1 is the flag. The 64 zeros at the start may be part of a code.`,
	Differs:  "An empty code and a negative threshold are refused.",
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "access_code", Type: family.Text, Set: "set_access_code", SetReports: true, Doc: `Up to 64 bits, as in "101100".`},
		{Name: "threshold", Type: kernel.I32, Range: &family.Range{Min: 0, Max: math.MaxInt32}, Doc: "How many bits may be wrong."},
	},
	Build: buildCorrelateAccessCode,
})

func buildCorrelateAccessCode(b *family.Builder) {
	text := b.Text("access_code")
	length := int64(len(text))
	if length < 1 || length > maxCodeBits {
		b.Refuse("access_code must have 1 to %d bits, got %d", maxCodeBits, length)
		return
	}
	var code int64
	for i, character := range []byte(text) {
		code |= int64(character&1) << (maxCodeBits - 1 - i)
	}

	delayed := shape.PrependLastRun{Len: maxCodeBits}
	octets := b.Apply(ahead(shape.Call(kernels.File("leading_octet")), 7), kernel.U8, b.Apply(delayed, kernel.U8, b.Input(b.In, 1)))
	find := shape.Call(kernels.File("code_start"), kernel.Integer("code", code), kernel.Integer("length", length), b.Arg("threshold"))
	// Each footprint reaches the latest input, so that the next run has it in its history.
	starts := b.Apply(delayed, kernel.U8, b.Apply(ahead(find, maxCodeBits-7), kernel.U8, octets))
	flag := ahead(shape.Call(kernels.File("correlate_access_code"),
		kernel.Integer("length", length), kernel.Integer("settled", b.Start.Ticks+maxCodeBits)), maxCodeBits)
	flag.Steady = kernel.Steady{Expr: "flagged(s, checked, n, p.length)", From: "p.settled"}
	b.Output(b.Apply(flag, b.Out, starts), 1)
}

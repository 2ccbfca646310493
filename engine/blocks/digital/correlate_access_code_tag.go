package digital

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const maxCodeBits = 64

var _ = family.Register(family.Family{
	Stock: "digital.correlate_access_code_tag",
	Doc: `Passes bits on, and tags the first after each access code. The tag holds how many bits of the code were wrong.

A byte's bit is its lowest. A float is a one if it is not negative.`,
	Differs: "The tags' source is the block's alias. A longer code is looked for at once, where stock first skips as many " +
		"bits as it is longer. An empty code and a negative threshold are refused.",
	Variants: family.Suffixes("bb ff"),
	Params: []family.Param{
		{Name: "access_code", Type: family.Text, Set: "set_access_code", SetReports: true, Doc: `Up to 64 bits, as in "101100".`},
		{
			Name: "threshold", Type: kernel.I32, Range: &family.Range{Min: 0, Max: 1<<31 - 1}, Set: "set_threshold",
			Doc: "How many bits may be wrong.",
		},
		{Name: "tag_name", Type: family.Text, Set: "set_tagname", SetArg: "tagname", Doc: "The key of the tags."},
	},
	Companions: []family.Companion{{
		ID: "digital_correlate_access_code_tag_xx", Label: "Correlate Access Code - Tag", Category: family.PacketOperators,
		Fields: []family.Field{{For: "access_code", Default: "101010"}, {For: "tag_name", ID: "tagname"}},
	}},
	Build: buildCorrelateAccessCodeTag,
})

func buildCorrelateAccessCodeTag(b *family.Builder) {
	text, key := b.Text("access_code"), b.Text("tag_name")
	if len(text) < 1 || len(text) > maxCodeBits {
		b.Refuse("access_code must have 1 to %d bits, got %d", maxCodeBits, len(text))
		return
	}
	var code int64
	for _, character := range []byte(text) {
		code = code<<1 | int64(character&1)
	}

	x := b.Input(b.In, 1)
	bit := shape.Map{File: kernels.File("access_bit"), Defines: kernel.Defines{"SOFT": b.In.Size / kernel.F32.Size}}
	bits := b.Apply(shape.PrependLastRun{Len: maxCodeBits}, kernel.U8, b.Apply(bit, kernel.U8, x))
	octets := b.Apply(ahead(shape.Call(kernels.File("access_octet")), 7), kernel.U8, bits)
	match := shape.Call(kernels.File("access_match"), kernel.Integer("code", code), kernel.Integer("mask", 1<<len(text)-1),
		b.Arg("threshold"), kernel.Integer("first", int64(len(text))-b.EarlierRuns))
	// The footprint is one octet longer than what is read, so that a run's last bit is in the history that the next run
	// gets.
	matches := b.Apply(ahead(match, maxCodeBits-7), kernel.F32, octets)
	b.OnEvent(matches, matches, 1, func(tick int64, details []float64) []family.Tag {
		return []family.Tag{{Offset: tick, Key: key, Value: int64(details[0]) - 1, Signed: true}}
	})
	b.Output(b.Apply(shape.Same{}, b.Out, x), 1)
}

// ahead returns a step that reads eight elements between its own index n and n + further.
func ahead(f shape.Func, further int64) shape.Indexed {
	footprint := func(_ int, out kernel.Span) kernel.Span { return kernel.Span{Lo: out.Lo, Hi: out.Hi + further} }
	return shape.Indexed{Func: f, Footprint: footprint, Reads: 8}
}

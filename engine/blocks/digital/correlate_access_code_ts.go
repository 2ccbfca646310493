package digital

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// lengthHeaderBits is the header behind an access code: the payload's bytes in 16 bits, twice.
const lengthHeaderBits = 32

var _ = family.Register(family.Family{
	Stock: "digital.correlate_access_code",
	Doc: `Finds packets in a stream of bits, and gives their payloads as a tagged stream.

A packet is an access code, its payload's length in bytes as two equal words of 16 bits, and the payload. If the words
differ, the search goes on behind them. A byte's bit is its lowest. A float is a one if it is not negative. Incoming tags
are dropped.

For floats, only the length's lowest 12 bits count, as in stock.`,
	Differs: "For bytes, all 16 bits of the length count, as they do in stock from 3.10.10 on. The tags' source is the block's alias. " +
		"A longer new code is looked for at once, where stock first skips as many bits as it is longer. " +
		"An empty code and a negative threshold are refused.",
	Variants: []family.Variant{{Suffix: "_bb_ts", In: kernel.U8, Out: kernel.U8}, {Suffix: "_ff_ts", In: kernel.F32, Out: kernel.F32}},
	Params: []family.Param{
		{Name: "access_code", Type: family.Text, Set: "set_access_code", SetReports: true, Doc: `Up to 64 bits, as in "101100".`},
		{Name: "threshold", Type: kernel.I32, Range: &family.Range{Min: 0, Max: math.MaxInt32}, Doc: "How many bits of the code may be wrong."},
		{Name: "tag_name", Type: family.Text, Doc: "The key of the length tags."},
	},
	Base: "headers.PayloadFinder", Methods: []string{"access_code()"},
	Companions: []family.Companion{{
		ID: "digital_correlate_access_code_xx_ts", Label: "Correlate Access Code - Tag Stream", Category: family.PacketOperators,
		Fields: []family.Field{{For: "type", Default: "float"}, {For: "access_code", Default: "101010"}, {For: "tag_name", ID: "tagname"}},
	}},
	Build: buildPayloadFinder,
})

func buildPayloadFinder(b *family.Builder) {
	text := b.Text("access_code")
	if len(text) < 1 || len(text) > maxCodeBits {
		b.Refuse("access_code must have 1 to %d bits, got %d", maxCodeBits, len(text))
		return
	}
	var code int64
	for _, character := range []byte(text) {
		code = code<<1 | int64(character&1)
	}

	// Input n is bit n + 95, so a header that ends there has the bits from n + 64 on, and its code those before.
	x := b.Input(b.In, 1)
	bit := shape.Map{File: kernels.File("access_bit"), Defines: kernel.Defines{"SOFT": b.In.Size / kernel.F32.Size}}
	bits := b.Apply(shape.PrependLastRun{Len: maxCodeBits + lengthHeaderBits - 1}, kernel.U8, b.Apply(bit, kernel.U8, x))
	octets := b.Apply(ahead(shape.Call(kernels.File("access_octet")), 7), kernel.U8, bits)
	match := shape.Call(kernels.File("code_length"), kernel.Integer("code", code), kernel.Integer("mask", 1<<len(text)-1),
		kernel.Integer("length", int64(len(text))), kernel.Integer("threshold", min(b.Int("threshold"), maxCodeBits)))
	codes := b.Apply(ahead(match, maxCodeBits-8), kernel.U8, octets)
	// The footprint reaches the latest input, so that a new code holds from there on.
	flag := ahead(shape.Call(kernels.File("code_before_header")), lengthHeaderBits)
	flag.Reads = 1
	flags := b.Apply(flag, kernel.U8, codes)
	read := shape.Indexed{Func: shape.Call(kernels.File("length_header")), Reads: 1, Footprint: func(port int, out kernel.Span) kernel.Span {
		return kernel.Span{Lo: out.Lo, Hi: out.Hi + []int64{maxCodeBits + lengthHeaderBits - 8, 0}[port]}
	}}

	finder := payloadFinder{
		payloadSearch: family.PerBlock(b, "search", payloadSearch{}), headers: family.PerRun(b, "headers", []lengthHeader{}),
		earlier: b.EarlierRuns, key: b.Text("tag_name"), lengthMask: 0xffff,
	}
	if b.In == kernel.F32 {
		finder.lengthMask = 0xfff
	}
	b.OnEvent(flags, b.Apply(read, kernel.F32, octets, flags), 1, finder.note)
	finder.payloads = b.ForPackets(shape.JoinPackets(), family.Item{Type: b.Out, Width: 1}, x)
	b.Output(finder.payloads, 1)
	b.Frame(1, 1, finder.next)
	b.Tags.Framed = false
}

// lengthHeader is a code and a header in the input, which may lie inside another packet.
type lengthHeader struct {
	kernel.Span
	// payload is in items, and is 0 unless the header is good.
	payload int64
	good    bool
}

// payloadSearch goes on from one run to the next.
type payloadSearch struct {
	// from is the first item that may be part of a code, counted through all runs.
	from int64
	// left is what has yet to be given of the present payload. untagged means that nothing has been.
	left     int64
	untagged bool
}

// payloadFinder walks through the headers that the device has found.
type payloadFinder struct {
	*payloadSearch
	headers  *[]lengthHeader
	payloads family.Stream
	key      string
	// earlier is the items of the runs before this one.
	earlier, lengthMask int64
}

// note queues what length_header has read.
func (p payloadFinder) note(tick int64, details []float64) []family.Tag {
	codeBits, bytes := int64(details[0])%128, int64(details[0])/128-1
	span := kernel.Span{Lo: tick + 1 - lengthHeaderBits - codeBits, Hi: tick + 1}
	*p.headers = append(*p.headers, lengthHeader{span, 8 * (max(bytes, 0) & p.lengthMask), bytes >= 0})
	return nil
}

// next gives as much of a payload as has come.
func (p payloadFinder) next(f *family.Framer) bool {
	in := &f.Inputs[0]
	for ; p.left == 0 && !p.untagged && len(*p.headers) > 0; *p.headers = (*p.headers)[1:] {
		if header := (*p.headers)[0]; p.earlier+header.Lo >= p.from {
			f.Take(0, header.Hi)
			p.from, p.left, p.untagged = p.earlier+header.Hi, header.payload, header.good
		}
	}
	if p.left == 0 && !p.untagged {
		f.Take(0, in.Arrived)
	}
	if !f.Has(0, in.Next+1) {
		return false
	}
	// As in stock, an empty payload leaves its tag on the next one's first item.
	if p.untagged {
		f.Tag(family.Tag{Offset: f.Made(p.payloads), Key: p.key, Value: p.left, Signed: true})
	}
	piece := f.Take(0, min(in.Next+p.left, in.Arrived))
	f.Add(p.payloads, piece.Len(), nil, piece.Span)
	p.from, p.left, p.untagged = p.earlier+piece.Hi, p.left-piece.Len(), false
	return true
}

package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// These two blocks stand in ofdm_rx where stock has header_payload_demux. That waits for each header to come back as a
// message before it goes on. Here the first block cuts out a header at every trigger, and all of them are demodulated at
// once. The second reads those, and cuts out the payloads that they describe.

var demuxParams = []family.Param{
	fftLength, prefixLength, {Name: "header_symbols", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 16}, Doc: "Symbols before the payload."},
}

var _ = family.Register(family.Family{
	Stock: "gocuda.ofdm_headers", Internal: true,
	Doc:      "Gives the symbols of a header, without their prefixes, for each trigger.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params:   demuxParams,
	Build: func(b *family.Builder) {
		d := newDemux(b)
		b.Frame(d.symbol, 1, func(f *family.Framer) bool {
			known, _ := f.InStep()
			first, whole := d.nextHeader(known)
			f.Take(samplesPort, first)
			f.Take(triggersPort, first)
			if !whole {
				return f.BothHave(known + 1)
			}
			d.cut(f, kernel.Span{Lo: first, Hi: first + d.header})
			*d.triggers = (*d.triggers)[1:]
			return true
		})
		b.Framing.Surveyed, b.Tags.Unread = triggersPort, 1<<triggersPort
	},
})

var _ = family.Register(family.Family{
	Stock: "gocuda.ofdm_payloads", Internal: true,
	Doc:      "Gives the symbols of each valid header's payload, tagged with its fields.",
	Base:     "ofdm.Payloads",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: slices.Concat(demuxParams, headerParams, nested("occupied_carriers", kernel.I32), []family.Param{
		{Name: "header_formatter", Type: family.Object, Doc: "The packet_header_ofdm of the transmitter."}, occupiedCarriers,
		{Name: "bps_payload", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 8}, Doc: "Bits on each carrier."},
		family.LengthKey("frame_length_tag_key", nil), family.LengthKey("packet_length_tag_key", nil),
		{Name: "packet_num_tag_key", Type: family.Text, Doc: "The key of the tags that give each packet's number, if any."},
	}),
	Example: family.Values{"occupied_carriers_elements": family.List(1, 2), "occupied_carriers_sizes": family.List(2)},
	Build:   buildPayloads,
})

// The inputs of both blocks. Only the second has the last, with the demodulated header of each trigger.
const samplesPort, triggersPort, headersPort = 0, 1, 2

// demux is what the two blocks share.
type demux struct {
	inputs  []family.Stream
	symbols family.Stream
	// triggers are those that have been found and not dealt with.
	triggers *[]int64
	// symbol and header are lengths in samples, with the prefixes.
	symbol, header int64
}

func newDemux(b *family.Builder, further ...family.Item) demux {
	size, ports := b.Int("fft_len"), 2+len(further)
	d := demux{triggers: family.PerRun(b, "triggers", []int64{}), symbol: size + b.Int("cp_len")}
	d.header = d.symbol * b.Int("header_symbols")
	d.inputs = b.MixedInputs(ports, ports, append([]family.Item{{Type: b.In, Width: 1}, {Type: kernel.U8, Width: 1}}, further...)...)
	flags := b.Apply(shape.Map{File: kernels.File("is_trigger")}, kernel.F32, d.inputs[triggersPort])
	b.OnEvent(flags, flags, 1, func(tick int64, _ []float64) []family.Tag {
		*d.triggers = append(*d.triggers, tick)
		return nil
	})
	strip := shape.Func{File: kernels.File("ofdm_demux"), Defines: kernel.Defines{"SIZE": size, "PREFIX": b.Int("cp_len")}}
	d.symbols = b.ForPackets(shape.Packets{Func: strip}, family.Item{Type: b.Out, Width: size}, d.inputs[samplesPort])
	b.Output(d.symbols, size)
	return d
}

// nextHeader returns the first of the known samples at which a header may begin, and whether one does and is whole.
func (d demux) nextHeader(known int64) (first int64, whole bool) {
	if len(*d.triggers) == 0 {
		return known, false
	}
	return min((*d.triggers)[0], known), (*d.triggers)[0]+d.header <= known
}

// cut gives the symbols of some samples, with their tags.
func (d demux) cut(f *family.Framer, samples kernel.Span) {
	made := f.Add(d.symbols, samples.Len()/d.symbol, nil, samples)
	for _, tag := range f.Peek(samplesPort, samples).Tags {
		f.Tag(tag.AnonymousTo(0, made.Lo+(tag.Offset-samples.Lo)/d.symbol))
	}
}

// payloads is the second block.
type payloads struct {
	demux
	*payloadState
	layout headerLayout
	turns  cycle
	// headers is the step that sends the demodulated headers back.
	headers                        family.Stream
	bitsPerItem                    int64
	frameKey, lengthKey, numberKey string
}

type payloadState struct {
	// So many items of headers have been asked for, and so many matched with their triggers. parsed has those in between.
	asked, matched int64
	parsed         []frameHeader
	// open are the frames whose payloads have yet to arrive, oldest first, and last is the latest of all.
	open []ofdmFrame
	last ofdmFrame
}

type frameHeader struct {
	bytes, number int64
	valid         bool
}

type ofdmFrame struct {
	frameHeader
	// header is items of the headers, and payload is samples.
	header, payload kernel.Span
}

func buildPayloads(b *family.Builder) {
	_, turns, ok := dataCarriers(b, false)
	if !ok {
		return
	}
	p := payloads{
		demux: newDemux(b, family.Item{Type: kernel.U8, Width: 1}), payloadState: family.PerRun(b, "frames", payloadState{}),
		layout: headerLayoutOf(b), turns: turns, bitsPerItem: b.Int("bps_payload"),
		frameKey: b.Key("frame_length_tag_key"), lengthKey: b.Key("packet_length_tag_key"), numberKey: b.Text("packet_num_tag_key"),
	}
	p.headers = b.AboutPackets(shape.JoinPackets(), family.Item{Type: kernel.U8, Width: p.layout.items()}, p.inputs[headersPort])
	b.Frame(p.symbol, 1, p.next)
	b.Framing.Surveyed, b.Tags.Unread = triggersPort, 1<<triggersPort
}

// next follows every valid header, also one inside another's payload. So a false header, which one false trigger in 256
// has, neither hides the frames behind it nor delays them. Its own payload then fails the CRC.
func (p payloads) next(f *family.Framer) bool {
	if header := (kernel.Span{Lo: p.asked, Hi: p.asked + p.layout.items()}); header.Hi <= f.Inputs[headersPort].Arrived {
		f.Ask(p.headers, func(items []byte) {
			bytes, number, valid := p.layout.parse(items)
			p.parsed = append(p.parsed, frameHeader{bytes, number, valid})
		}, nil, header)
		p.asked = header.Hi
		return true
	}
	known, _ := f.InStep()
	if i := slices.IndexFunc(p.open, func(frame ofdmFrame) bool { return frame.payload.Hi <= known }); i >= 0 {
		p.give(f, p.open[i])
		p.open = slices.Delete(p.open, i, i+1)
		return true
	}
	first, whole := p.nextHeader(known)
	if len(p.open) > 0 {
		f.Take(samplesPort, min(first, p.open[0].payload.Lo))
		f.Take(headersPort, p.open[0].header.Lo)
	} else {
		f.Take(samplesPort, first)
		f.Take(headersPort, p.matched)
	}
	f.Take(triggersPort, first)
	switch {
	case !whole:
		return f.BothHave(known + 1)
	case len(p.parsed) == 0:
		// Until this block has consumed the header's samples, they may not all reach the one that cuts it out.
		f.BothHave(first + p.header)
		f.Has(headersPort, p.matched+p.layout.items())
		return false
	}
	p.match(first)
	return true
}

// match pairs the next trigger with its header.
func (p payloads) match(trigger int64) {
	frame := ofdmFrame{frameHeader: p.parsed[0], header: kernel.Span{Lo: p.matched, Hi: p.matched + p.layout.items()}}
	*p.triggers, p.parsed, p.matched = (*p.triggers)[1:], p.parsed[1:], frame.header.Hi
	frame.payload.Lo = trigger + p.header
	frame.payload.Hi = frame.payload.Lo + p.symbol*p.turns.begun(1%p.turns.symbols(), p.items(frame)) // the header has the first set of carriers
	// One preamble may trigger twice.
	repeats := frame.frameHeader == p.last.frameHeader && trigger < p.last.payload.Lo
	if frame.valid && frame.bytes > 0 && !repeats {
		p.open, p.last = append(p.open, frame), frame
	}
}

// items returns how many of a constellation's symbols a payload has.
func (p payloads) items(frame ofdmFrame) int64 { return kernel.CeilDiv(8*frame.bytes, p.bitsPerItem) }

// give enters a payload. As in stock, its first symbol gets the header's fields, and the header's last tag of each other key.
func (p payloads) give(f *family.Framer, frame ofdmFrame) {
	at, tags := f.Made(p.symbols), f.Peek(headersPort, frame.header).Tags
	numbered := frame.number >= 0 && p.numberKey != ""
	for i, tag := range tags {
		replaced := tag.Key == p.frameKey || tag.Key == p.lengthKey || numbered && tag.Key == p.numberKey
		if !replaced && !slices.ContainsFunc(tags[i+1:], func(later family.Incoming) bool { return later.Key == tag.Key }) {
			f.Tag(tag.AnonymousTo(0, at))
		}
	}
	if numbered {
		f.Tag(family.Tag{Offset: at, Key: p.numberKey, Value: frame.number})
	}
	// The fields come last, so that they hold even where the transmitter's tags have the same keys.
	p.cut(f, frame.payload)
	f.Tag(family.Tag{Offset: at, Key: p.lengthKey, Value: p.items(frame)})
	f.Tag(family.Tag{Offset: at, Key: p.frameKey, Value: frame.payload.Len() / p.symbol})
}

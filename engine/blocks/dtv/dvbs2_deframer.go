package dtv

import (
	"encoding/binary"
	"sync"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var countParams = []family.Param{
	reading("frames", kernel.I64, "The frames so far, good or bad."),
	reading("frame_errors", kernel.I64, "The frames that could not be corrected, or whose header is not that of a single transport stream."),
	reading("packet_errors", kernel.I64, "The packets of the other frames that have failed their CRC-8."),
}

var _ = family.Register(family.Family{
	Stock: "gocuda.dvbs2_deframer",
	Doc: `Takes the transport stream out of descrambled baseband frames of K_bch bits, one to a byte. It undoes dvb_bbheader_bb.

It gives only whole packets of 188 bytes that pass their CRC-8, which the next packet carries. It gives nothing of a frame that
dvb_bch_decoder has tagged as failed, and joins no packet across a tag frame_gap. The frames must carry a single stream,
without time stamps or deleted null packets. Incoming tags are dropped.`,
	Variants: family.Suffixes("bb"),
	Params:   append([]family.Param{framesizeParam, rateParam}, countParams...),
	Example:  example(framesizeParam, rateParam),
	Companions: []family.Companion{{
		ID: "dvbs2_deframer_bb", Label: "DVB-S2 Deframer", Category: family.DVBS2, Fields: s2FrameFields(),
	}},
	Build: buildDeframer,
})

const (
	bbHeaderSize, tsPacketSize, tsSync = 10, 188, 0x47
	// noPacket is the SYNCD of a frame in which none begins.
	noPacket = 0xffff
	// mostPacketFrames bounds the frames that a packet may lie in, since those wait on the device.
	mostPacketFrames = 64
)

// crc8Steps has the CRC-8 of each byte (clause 5.1.4).
var crc8Steps = sync.OnceValue(func() []byte {
	steps := make([]byte, 256)
	for i := range steps {
		crc := byte(i)
		for range 8 {
			crc = crc<<1 ^ crc>>7*0xd5
		}
		steps[i] = crc
	}
	return steps
})

// parseBBHeader returns the bytes of a frame's data, and those before its first packet (clause 5.1.6), if it has a transport stream.
func parseBBHeader(header []byte, room int64) (length, first int64, ok bool) {
	var crc byte
	for _, b := range header {
		crc = crc8Steps()[crc^b]
	}
	// MATYPE must say: a transport stream, a single one, without ISSY and NPD.
	const mask, singleStream = 0b1110_1100, 0b1110_0000
	field := func(at int) int64 { return int64(binary.BigEndian.Uint16(header[at:])) }
	upl, dfl, syncd := field(2), field(4), field(7)
	if syncd == noPacket {
		syncd = dfl
	}
	ok = crc == 0 && header[0]&mask == singleStream && upl == 8*tsPacketSize && dfl <= 8*room && syncd <= dfl && (dfl|syncd)%8 == 0
	return dfl / 8, syncd / 8, ok
}

type deframer struct {
	*deframing
	*frameCounts
	surveys, packets family.Stream
	bits             int64
}

type frameCounts struct{ frames, frameErrors, packetErrors int64 }

type deframing struct {
	// asked is the end of the frames that the device has been asked about.
	asked int64
	// parts are the bits so far of the packet that is open, if one is. It has so many bytes, whose CRC-8 is crc.
	parts []kernel.Span
	bytes int64
	crc   byte
}

func buildDeframer(b *family.Builder) {
	f, ok := s2FrameOf(b)
	if !ok {
		return
	}
	d := deframer{deframing: family.PerRun(b, "packet", deframing{}), frameCounts: family.PerBlock(b, "counts", frameCounts{}), bits: f.kBCH}
	x, size := b.Input(b.In, 1), f.kBCH/8
	withBytes := func(name string, args ...kernel.Arg) shape.Func {
		defines := kernel.Defines{"HEADER": bbHeaderSize, "PACKET_BYTES": tsPacketSize, "SYNC": tsSync}
		return shape.Func{File: kernels.File(name).After(kernels.File("byte_at")), Args: args, Defines: defines}
	}
	survey := shape.Packets{Func: withBytes("survey_bbframe", kernel.Table("crc_steps", kernel.U8, numbers(crc8Steps()))), Whole: true, Workspace: f.nLDPC / 8}
	d.surveys = b.AboutPackets(survey, family.Item{Type: kernel.U8, Width: bbHeaderSize + 2*(size/tsPacketSize+2)}, x)
	d.packets = b.ForPackets(shape.Packets{Func: withBytes("dvbs2_deframer")}, family.Item{Type: b.Out, Width: 1}, x)
	b.Output(d.packets, 1)
	b.Frame(f.kBCH, size-bbHeaderSize, d.next)
	b.Report("frames", float64(d.frames))
	b.Report("frame_errors", float64(d.frameErrors))
	b.Report("packet_errors", float64(d.packetErrors))
}

func (d deframer) next(f *family.Framer) bool {
	bits := kernel.Span{Lo: d.asked, Hi: d.asked + d.bits}
	if !f.Has(0, bits.Hi) {
		return false
	}
	p := f.Peek(0, bits)
	failed, afterGap := realTag(p, "corrected", 0) < 0, p.Head(gapKey) != nil
	f.Ask(d.surveys, func(answer []byte) {
		length, first, ok := parseBBHeader(answer[:bbHeaderSize], d.bits/8-bbHeaderSize)
		if afterGap || failed || !ok || len(d.parts) == mostPacketFrames {
			d.parts = d.parts[:0]
		}
		if d.frames++; ok && !failed {
			d.cut(f, bits.Lo+8*bbHeaderSize, length, first, answer[bbHeaderSize:])
		} else {
			d.frameErrors++
		}
		if len(d.parts) > 0 {
			f.Take(0, d.parts[0].Lo)
		} else {
			f.Take(0, bits.Hi)
		}
	}, nil, bits)
	d.asked = bits.Hi
	return true
}

// cut goes through the pieces of a frame's data, which begin at a bit. The byte after each has the CRC-8 of the packet that it ends.
func (d deframer) cut(f *family.Framer, origin, length, first int64, pieces []byte) {
	for start, end := int64(0), first; ; start, end, pieces = end, end+tsPacketSize, pieces[2:] {
		part := kernel.Span{Lo: origin + 8*start, Hi: origin + 8*min(end, length)}
		if end > first {
			d.parts, d.bytes, d.crc = append(d.parts[:0], part), part.Len()/8, pieces[0]
		} else if len(d.parts) > 0 {
			d.extend(part, pieces[0])
		}
		if end >= length {
			return
		}
		d.finish(f, pieces[1])
	}
}

// extend adds a part to the open packet, given that part's own CRC-8.
func (d deframer) extend(part kernel.Span, crc byte) {
	steps := crc8Steps()
	for range part.Len() / 8 {
		d.crc = steps[d.crc]
	}
	d.parts, d.bytes, d.crc = append(d.parts, part), d.bytes+part.Len()/8, d.crc^crc
}

// finish gives the open packet, if it is whole and has this CRC-8.
func (d deframer) finish(f *family.Framer, crc byte) {
	if len(d.parts) == 0 {
		return
	}
	if d.bytes != tsPacketSize || d.crc != crc {
		d.packetErrors++
		return
	}
	var before int64
	for _, part := range d.parts {
		before += f.Add(d.packets, part.Len()/8, []int64{before}, part).Len()
	}
}

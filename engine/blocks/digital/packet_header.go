package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// headerParams describe one of stock's packet_header objects. The family's Base fills them in.
var headerParams = []family.Param{
	{Name: "header_scrambling", Type: kernel.U8, Length: &family.Range{Min: 1, Max: 1 << 20}, Hidden: true},
	{Name: "header_bits", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 8}, Hidden: true},
	{Name: "header_mask", Type: kernel.U8, Hidden: true},
}

var _ = family.Register(family.Family{
	Stock: "digital.packet_headergenerator",
	Doc: `Gives a header for each packet: 12 bits of its length, 12 of its number and a CRC-8, each with its lowest bits first.

In place of a formatter it also takes a header_len, for a packet_header_default of that length. The packets' items never go
to the device.`,
	Differs: "It takes only a packet_header_default or a packet_header_ofdm. It counts the packets by itself, from the formatter's " +
		"number, which it reads again at each start and unlock if that has changed.",
	Variants: family.Suffixes("bb"),
	Params: append([]family.Param{
		{Name: "header_formatter", Type: family.Object, Set: "set_header_formatter", Doc: "One of stock's two formatters."},
		family.LengthKey("len_tag_key", "packet_len"),
		firstNumber, formatIdentity,
	}, headerParams...),
	Base: "headers.HeaderGenerator",
	Companions: []family.Companion{
		{
			ID: "digital_packet_headergenerator_bb", Label: "Packet Header Generator", Category: family.PacketOperators,
			Fields: []family.Field{{For: "header_formatter", Label: "Formatter Object"}, headerKeyField},
		},
		{
			ID: "digital_packet_headergenerator_bb_default", Label: "Packet Header Generator (Default)", Category: family.PacketOperators,
			Fields: []family.Field{{ID: "header_len", Label: "Header Length", Type: "int"}, headerKeyField},
			Args:   map[string]string{"header_formatter": "${header_len}"},
		},
	},
	Build: buildHeaderGenerator,
})

var headerKeyField = family.Field{For: "len_tag_key", Label: "Length Tag Key", Default: `"packet_len"`}

// The family's Base gives the number that a header's format holds, and tells that object from others.
var (
	firstNumber    = family.Param{Name: "number", Type: kernel.I64, Range: &family.Range{Min: 0, Max: 1<<32 - 1}, Default: 0, Hidden: true}
	formatIdentity = family.Param{Name: "identity", Type: kernel.I64, Default: 0, Hidden: true}
)

// packetCounter returns the next packet's number. The count starts again when either of those two changes.
func packetCounter(b *family.Builder) *int64 {
	return family.Carry(b, "counter", func(last *int64) *int64 {
		if slices.Equal(b.Previous("number"), b.List("number")) && slices.Equal(b.Previous("identity"), b.List("identity")) {
			return last
		}
		first := b.Int("number")
		return &first
	})
}

// A header has three fields, of so many bits. Each starts with an item of its own.
const lengthBits, numberBits, headerCRCBits = 12, 12, 8

// headerCRC is the CRC-8 of a header's length and number, each as two bytes with the lower first.
func headerCRC(length, number int64) int64 {
	crc := byte(0xff)
	for _, b := range [...]int64{length, length >> 8, number, number >> 8} {
		crc ^= byte(b)
		for range 8 {
			crc = crc<<1 ^ crc>>7*0x07
		}
	}
	return int64(crc)
}

// headerLayout is how a header's fields lie in its items.
type headerLayout struct {
	// scrambling is added to the items, modulo 2.
	scrambling []byte
	// An item holds so many bits, under a mask.
	bits, mask int64
}

func headerLayoutOf(b *family.Builder) headerLayout {
	return headerLayout{kernel.U8.Encode(b.List("header_scrambling")...), b.Int("header_bits"), b.Int("header_mask")}
}

func (h headerLayout) items() int64 { return int64(len(h.scrambling)) }

// parse returns a header's fields. One that is too short for a number has −1, and only as much of its CRC is checked as it has.
func (h headerLayout) parse(items []byte) (length, number int64, valid bool) {
	at := 0
	field := func(width int64) (value, known int64) {
		for shift := int64(0); shift < width && at < len(items); shift, at = shift+h.bits, at+1 {
			value, known = value|int64(items[at]^h.scrambling[at])&h.mask<<shift, known|h.mask<<shift
		}
		return value, known
	}
	length, _ = field(lengthBits)
	number, known := field(numberBits)
	if known == 0 {
		return length, -1, true
	}
	crc, known := field(headerCRCBits)
	return length, number, crc == headerCRC(length, number)&known
}

func buildHeaderGenerator(b *family.Builder) {
	key, h := b.Key("len_tag_key"), headerLayoutOf(b)
	number := packetCounter(b)
	b.Input(b.In, 1)
	spread := shape.Call(kernels.File("packet_header"), b.Arg("header_bits"), b.Arg("header_mask"), kernel.Table("scrambling", kernel.U8, b.List("header_scrambling")))
	spread.Defines = kernel.Defines{"LENGTH_BITS": lengthBits, "NUMBER_BITS": numberBits, "CRC_BITS": headerCRCBits}
	y := b.ForPackets(shape.Packets{Func: spread}, family.Item{Type: b.Out, Width: 1})
	b.Output(y, 1)
	b.FrameTagged(1, 1, key, func(f *family.Framer, p family.Packet) {
		length := p.Len() % (1 << lengthBits)
		f.TagLength(key, f.Add(y, h.items(), []int64{length, *number, headerCRC(length, *number)}))
		*number = (*number + 1) % (1 << numberBits)
	})
}

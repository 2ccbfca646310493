package digital

import (
	"hash/crc32"
	"sync"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "digital.crc32",
	Doc: `Appends Ethernet's CRC-32 to each packet, lowest byte first. Or it checks and removes that, and drops the packets that fail.

A packet that has no more than its CRC fails.`,
	Variants: family.Suffixes("bb"),
	Params: []family.Param{
		{Name: "check", Type: family.Bool, Default: false, Doc: "Whether to check the CRC, instead of appending it."},
		family.LengthKey("lengthtagname", "packet_len"),
		{Name: "packed", Type: family.Bool, Default: true, Doc: "Whether an item holds eight bits, or else one."},
	},
	Companions: []family.Companion{{
		ID: "digital_crc32_bb", Label: "Stream CRC32", Category: family.PacketOperators,
		Fields: []family.Field{
			{For: "check", Label: "Mode", Type: "enum", Options: []string{"False", "True"}, Labels: []string{"Generate CRC", "Check CRC"}},
			{For: "lengthtagname", Label: "Length Tag Key", Default: `"packet_len"`},
		},
	}},
	Build: buildCRC32,
})

// crcTables are the arguments of crc_of.
var crcTables = sync.OnceValue(func() []kernel.Arg {
	var steps, powers []complex128
	for _, step := range crc32.IEEETable {
		steps = append(steps, complex(float64(int32(step)), 0))
	}
	const xToThe8 = 1 << (31 - 8)
	for power := uint32(xToThe8); len(powers) < 32; {
		powers = append(powers, complex(float64(int32(power)), 0))
		var square uint32
		for a, b := power, power; a != 0; a, b = a<<1, b>>1^b&1*crc32.IEEE {
			square ^= a >> 31 * b
		}
		power = square
	}
	return []kernel.Arg{kernel.Table("steps", kernel.I32, steps), kernel.Table("powers", kernel.I32, powers)}
})

func buildCRC32(b *family.Builder) {
	key, x, bytes := b.Key("lengthtagname"), b.Input(b.In, 1), family.Item{Type: kernel.U8, Width: 1}
	crcItems := int64(32)
	if b.Bool("packed") {
		crcItems = 4
	}
	withCRC := func(name string) shape.Packets {
		f := shape.Call(kernels.File(name).After(kernels.File("crc32")), crcTables()...)
		f.Defines = kernel.Defines{"PACKED": b.Int("packed")}
		return shape.Packets{Func: f, Whole: true}
	}
	var y family.Stream
	give := func(f *family.Framer, p family.Packet, length int64) {
		made := f.Add(y, length, nil, kernel.Span{Lo: p.Lo, Hi: min(p.Hi, p.Lo+length)})
		for _, tag := range p.Tags {
			// As in stock, a tag on the CRC's first item goes to the next packet, and one on its others stays in this one.
			place := tag.Offset - p.Lo
			if place > length {
				place = length - 1
			}
			f.Tag(tag.AnonymousTo(0, made.Lo+place))
		}
		f.TagLength(key, made)
	}

	if !b.Bool("check") {
		y = b.ForPackets(withCRC("append_crc32"), bytes, x)
		b.FrameTagged(1, 1, key, func(f *family.Framer, p family.Packet) { give(f, p, p.Len()+crcItems) })
	} else {
		verdicts := b.AboutPackets(withCRC("check_crc32"), bytes, x)
		y = b.ForPackets(shape.JoinPackets(), bytes, x)
		b.FrameTagged(1, 1, key, func(f *family.Framer, p family.Packet) {
			if p.Len() <= crcItems {
				return
			}
			f.Ask(verdicts, func(good []byte) {
				if good[0] != 0 {
					give(f, p, p.Len()-crcItems)
				}
			}, nil, p.Span)
		})
	}
	b.Output(y, 1)
}

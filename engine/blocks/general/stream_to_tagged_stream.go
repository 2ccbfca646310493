package general

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var packetLength = &family.Range{Min: 1, Max: math.MaxUint32}

var _ = family.Register(family.Family{
	Stock: "blocks.stream_to_tagged_stream",
	Doc: `Puts a length tag on the first item of each packet. Between twins it moves nothing.

set_packet_len changes the spacing from the next tag on, and set_packet_len_pmt the value that the tags hold.`,
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		{Name: "itemsize", Type: kernel.I64, Range: family.ItemSize.Range, Doc: "Bytes in each element."},
		{Name: "vlen", Type: kernel.I64, Range: family.Vlen.Range, Doc: family.Vlen.Doc},
		{Name: "packet_len", Type: kernel.I64, Range: packetLength, Set: "set_packet_len", Doc: "Items in each packet."},
		{Name: "len_tag_key", Type: family.Text, Doc: "The tags' key."},
		{
			Name: "tag_value", Type: kernel.I64, Range: &family.Range{Min: 0, Max: packetLength.Max}, Default: 0, Hidden: true,
			Set: "set_packet_len_pmt", SetArg: "packet_len", Doc: "What the tags hold.",
		},
	},
	Companions: []family.Companion{{
		ID: "blocks_stream_to_tagged_stream", Label: "Stream to Tagged Stream", Category: family.StreamTagTools,
		Fields: []family.Field{
			{For: "vlen", Default: "1"}, {For: "packet_len", Label: "Packet Length"},
			{For: "len_tag_key", Label: "Length Tag Key", Default: `"packet_len"`},
		},
		Args:      map[string]string{"itemsize": "${type.size}"},
		Callbacks: []string{"set_packet_len_pmt(${packet_len})"},
	}},
	Build: buildStreamToTaggedStream,
})

func buildStreamToTaggedStream(b *family.Builder) {
	length, key := b.Int("packet_len"), b.Text("len_tag_key")
	value := family.Carry(b, "value", func(last int64) int64 {
		switch {
		case b.Initial():
			return length
		case b.Changed("tag_value"):
			return b.Int("tag_value")
		}
		return last
	})
	starts := family.Carry(b, "packets", func(last periodic) periodic {
		if b.Start.Ticks == 0 {
			return periodic{0, length}
		}
		return periodic{last.next(b.Start.Ticks), length}
	})
	b.Tags.Emit = func(from, to int64) (tags []family.Tag) {
		if first := starts.next(from); first < to {
			tags = append(tags, family.Tag{Offset: first, Key: key, Value: family.Series{Value: value, Count: kernel.CeilDiv(to-first, length), Every: length}})
		}
		return tags
	}
	passItems(b, b.Int("itemsize")*b.Int("vlen"))
}

package engine

import (
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
	"gocuda/engine/island"
)

// A caller in C may show many items in one call, and in the next give no more than the forecast asks for.
func TestABlockOfPacketsConsumesOnlyWhatItIsGiven(t *testing.T) {
	const packets, length = 30, 100
	r := newRig(t, "")
	in := r.wire(1)
	r.random.Read(in.memory[:packets*length])
	p := r.add("crc32_bb", nil, in)
	r.start()
	var want []byte
	var tags []family.Incoming
	for k := range int64(packets) {
		packet := in.memory[k*length:][:length]
		want = binary.LittleEndian.AppendUint32(append(want, packet...), crc32.ChecksumIEEE(packet))
		tags = append(tags, family.Incoming{Offset: k * length, Key: "packet_len", Made: &family.Label{Value: int64(length)}})
	}

	var read, written int64
	for turn := 0; written < int64(len(want)); turn++ {
		require.Less(t, turn, 10_000)
		c := &island.Call{Inputs: make([]island.Input, 1), Outputs: []island.Output{{Data: p.out().memory[written:]}}, Space: 50, Multiple: 1}
		require.Equal(t, island.Ready, p.Forecast(c))
		given := c.Inputs[0].Count
		if turn == 0 {
			given, c.Seen = packets*length, tags
		}
		c.Inputs[0].Data = in.memory[read:][:given]
		require.Equal(t, island.Ready, p.Work(c))
		require.LessOrEqual(t, c.Inputs[0].Count, given)
		read, written = read+c.Inputs[0].Count, written+c.Outputs[0].Count
	}
	require.Equal(t, want, p.out().memory[:written])
}

package engine

import (
	"math/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
)

// signal returns an input for a block that makes nothing of noise, or else nil. Those of DVB-S2 are in the mode of their
// families' examples: short frames of QPSK 1/2, with pilots.
func (e example) signal(t *testing.T) (values []complex128, tags []family.Incoming) {
	output := func(name string) []complex128 {
		twin, err := family.Find(name)
		require.NoError(t, err)
		return example{name, anyArguments(twin)}.run(t, cpu.New(0))[0]
	}
	switch e.name {
	case "dvbs2_frame_sync_cc":
		for stuffed := output("dvbs2_physical_cc"); len(stuffed) > 0; stuffed = stuffed[2:] {
			values = append(values, stuffed[0])
		}
	case "dvbs2_carrier_sync_cc":
		const length = 8370
		values = output("dvbs2_frame_sync_cc")[:length]
		tags = []family.Incoming{{Key: "frame_len", Made: &family.Label{Value: int64(length)}}}
	case "dvbs2_deframer_bb":
		values = basebandFrame()
	}
	return values, tags
}

// basebandFrame returns the bits of one with random packets.
func basebandFrame() (bits []complex128) {
	const length = 7032
	var crc byte
	send := func(bytes ...byte) {
		for i := range 8 * len(bytes) {
			bit := bytes[i/8] >> (7 - i%8) & 1
			bits, crc = append(bits, complex(float64(bit), 0)), crc<<1^(crc>>7^bit)*0xd5
		}
	}
	send(0xf2, 0, 1504>>8, 1504&0xff, (length-80)>>8, (length-80)&0xff, 0x47, 0, 0)
	send(crc)
	for packet, random := make([]byte, 187), rand.New(rand.NewSource(1)); len(bits) < length; send(packet...) {
		send(crc)
		random.Read(packet)
	}
	return bits[:length]
}

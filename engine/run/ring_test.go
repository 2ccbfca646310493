package run

import (
	"math/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
)

// strictQueue refuses what the CPU would forgive and a GPU would not.
type strictQueue struct {
	device.Queue
	t *testing.T
}

func (q strictQueue) Copy(dst, src device.Addr, bytes int64) {
	require.True(q.t, bytes == 0 || dst.Plus(bytes) <= src || src.Plus(bytes) <= dst, "a copy overlaps itself")
	q.Queue.Copy(dst, src, bytes)
}

func streamBytes(from, to int64) []byte {
	bytes := make([]byte, to-from)
	for i := range bytes {
		bytes[i] = byte(uint64(from+int64(i)) * 0x9e3779b97f4a7c15 >> 56)
	}
	return bytes
}

func TestARingHoldsWhatItsReaderWantsInBoundedMemory(t *testing.T) {
	for seed := range int64(60) {
		random, d := rand.New(rand.NewSource(seed)), cpu.New(0)
		inner, _ := d.NewQueue()
		queue := strictQueue{inner, t}
		r := ring{heap: newHeap(d, queue, true, func(err error) { require.NoError(t, err) })}
		// Some streams are far beyond 32 bits.
		keep := random.Int63n(1 << random.Intn(60))
		r.open(keep)
		largest, lag := int64(1)<<random.Intn(17), int64(1)<<random.Intn(17)
		for range 100 {
			end := r.held.Hi + random.Int63n(largest+1)
			if !r.fits(end) {
				r.slide(keep, end)
			}
			require.True(t, r.at(keep) >= r.addr && r.at(end) <= r.addr.Plus(r.capacity), "seed %d", seed)
			require.Zero(t, r.at(0)%ringAlignment, "seed %d", seed)
			queue.Upload(r.at(r.held.Hi), streamBytes(r.held.Hi, end))
			r.held.Hi = end

			got := make([]byte, end-keep)
			queue.Download(got, r.at(keep))
			require.Equal(t, streamBytes(keep, end), got, "seed %d", seed)
			keep = max(keep, end-random.Int63n(lag))
		}
		require.LessOrEqual(t, r.capacity, max(6*(largest+lag+ringAlignment), 64<<10), "seed %d", seed)
		r.heap.close()
	}
}

package device

import (
	"math/rand"
	"slices"
	"testing"

	"github.com/pkg/errors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// card is a driver with so many bytes left.
type card struct {
	left, calls int64
	next        Addr
	held        map[Addr]int64
}

func slabsOn(c *card, mostBytes int64) *Slabs {
	c.held = map[Addr]int64{}
	take := func(bytes int64) (Addr, error) {
		if bytes > c.left {
			return 0, errors.New("out of memory")
		}
		addr := c.next
		c.left, c.calls, c.next, c.held[addr] = c.left-bytes, c.calls+1, addr.Plus(bytes), bytes
		return addr, nil
	}
	give := func(addr Addr) {
		c.left += c.held[addr]
		delete(c.held, addr)
	}
	return &Slabs{Take: take, Give: give, MostBytes: mostBytes}
}

func TestManyBlocksTakeFewAllocationsAndGiveAllBack(t *testing.T) {
	c := &card{left: 1 << 30}
	slabs := slabsOn(c, 1<<20)
	var blocks []Addr
	for range 1000 {
		addr, err := slabs.Alloc(1000)
		require.NoError(t, err)
		blocks = append(blocks, addr)
	}
	assert.EqualValues(t, 11, c.calls)
	assert.EqualValues(t, 1<<20, 1<<30-c.left)
	slices.Sort(blocks)
	for i, addr := range blocks {
		assert.Zero(t, addr%slabAlignment)
		assert.True(t, i == 0 || addr >= blocks[i-1].Plus(1000))
	}
	for _, i := range rand.New(rand.NewSource(1)).Perm(len(blocks)) {
		slabs.Free(blocks[i])
	}
	assert.Empty(t, c.held)
}

func TestSlabsFillACardToItsLastBlock(t *testing.T) {
	slabs := slabsOn(&card{left: 11 << 10}, 1<<20)
	for range 11 {
		_, err := slabs.Alloc(1 << 10)
		require.NoError(t, err)
	}
	_, err := slabs.Alloc(1 << 10)
	assert.EqualError(t, err, "out of memory")
}

package device

import (
	"slices"
	"sync"
)

// slabAlignment is that of any block, as of a driver's own allocations.
const slabAlignment = 256

// Slabs cuts blocks out of fewer allocations, for a driver that takes a tenth of a millisecond over each, whatever its size.
// A slab holds blocks of one size, and goes back when the last is free. It is safe for concurrent use.
type Slabs struct {
	// Take and Give are the driver's calls.
	Take func(bytes int64) (Addr, error)
	Give func(Addr)
	// MostBytes bounds a slab of several blocks.
	MostBytes int64

	mutex  sync.Mutex
	bySize map[int64][]*slab
	byAddr map[Addr]*slab
}

type slab struct {
	base         Addr
	size, blocks int64
	free         []Addr
}

// Alloc returns a block of at least so many bytes.
func (s *Slabs) Alloc(bytes int64) (Addr, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	from, err := s.withRoom((max(bytes, 1) + slabAlignment - 1) / slabAlignment * slabAlignment)
	if err != nil {
		return 0, err
	}
	last := len(from.free) - 1
	addr := from.free[last]
	from.free, s.byAddr[addr] = from.free[:last], from
	return addr, nil
}

// withRoom returns a slab that has a free block. A new one holds as many as all the others of that size.
func (s *Slabs) withRoom(size int64) (_ *slab, err error) {
	if s.bySize == nil {
		s.bySize, s.byAddr = map[int64][]*slab{}, map[Addr]*slab{}
	}
	fresh := &slab{size: size}
	for _, old := range s.bySize[size] {
		if len(old.free) > 0 {
			return old, nil
		}
		fresh.blocks += old.blocks
	}
	fresh.blocks = max(min(fresh.blocks, s.MostBytes/size), 1)
	// A card that is nearly full may still have room for one.
	if fresh.base, err = s.Take(fresh.blocks * size); err != nil && fresh.blocks > 1 {
		fresh.blocks = 1
		fresh.base, err = s.Take(size)
	}
	if err != nil {
		return nil, err
	}
	for block := range fresh.blocks {
		fresh.free = append(fresh.free, fresh.base.Plus(block*size))
	}
	s.bySize[size] = append(s.bySize[size], fresh)
	return fresh, nil
}

// Free takes back a block that no queue uses any longer.
func (s *Slabs) Free(addr Addr) {
	s.mutex.Lock()
	home := s.byAddr[addr]
	delete(s.byAddr, addr)
	home.free = append(home.free, addr)
	empty := int64(len(home.free)) == home.blocks
	if empty {
		s.bySize[home.size] = slices.DeleteFunc(s.bySize[home.size], func(other *slab) bool { return other == home })
	}
	s.mutex.Unlock()
	if empty {
		s.Give(home.base) // this waits for the card, which must hold up no other caller
	}
}

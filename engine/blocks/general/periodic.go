package general

import "gocuda/engine/kernel"

// periodic is the offsets first, first + length, first + 2 · length and so on, at which a block puts tags.
type periodic struct{ first, length int64 }

// next returns the first such offset at or after an item.
func (p periodic) next(item int64) int64 {
	return p.first + kernel.CeilDiv(max(item-p.first, 0), p.length)*p.length
}

package digital

import "slices"

// cycle describes OFDM symbols that take turns in size: in samples, by their prefixes, or in data, by their sets of
// carriers. It has the items before each symbol of one round, and then those of the whole round.
type cycle []int64

func newCycle(sizes []int64) cycle {
	c := cycle{0}
	for i, size := range sizes {
		c = append(c, c[i]+size)
	}
	return c
}

// symbols and items return the length of a round.
func (c cycle) symbols() int64 { return int64(len(c) - 1) }
func (c cycle) items() int64   { return c[c.symbols()] }

// place returns how many items so many symbols have, if the first is number slot of its round.
func (c cycle) place(slot, symbols int64) int64 {
	k := slot + symbols
	return k/c.symbols()*c.items() + c[k%c.symbols()] - c[slot]
}

// begun is the inverse of place: it returns how many symbols begin within so many items.
func (c cycle) begun(slot, items int64) int64 {
	place := items + c[slot]
	within, _ := slices.BinarySearch(c, place%c.items())
	return place/c.items()*c.symbols() + int64(within) - slot
}

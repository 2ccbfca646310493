package shape

import (
	"math/bits"

	"gocuda/engine/kernel"
)

// PolarCode is a polar code in Arıkan's order: its word is u·B·F⊗n, where B reverses the bits of an index.
type PolarCode struct {
	// Frozen marks the elements of u that carry no information. Their number is a power of 2, from 8 to 32,768.
	Frozen []bool
	// Values holds u at those places, and zeros at the others.
	Values []byte
	// Systematic puts the information in the word itself instead of u, at the reversed places. Values must then be zeros.
	Systematic bool
}

func (c PolarCode) size() int64 { return int64(len(c.Frozen)) }
func (c PolarCode) levels() int { return bits.Len(uint(len(c.Frozen))) - 1 }

func (c PolarCode) reversed(place int) int {
	return int(bits.Reverse32(uint32(place)) >> (32 - c.levels()))
}

// information returns the places of u that are not frozen, as a function gives each.
func (c PolarCode) information(as func(place int) int) (places []complex128) {
	for place, frozen := range c.Frozen {
		if !frozen {
			places = append(places, complex(float64(as(place)), 0))
		}
	}
	return places
}

// offset returns the word whose information is all zeros.
func (c PolarCode) offset() []byte {
	word := make([]byte, c.size())
	for place, value := range c.Values {
		word[c.reversed(place)] = value
	}
	for half := 1; half < len(word); half *= 2 {
		for i := range word {
			if i&half == 0 {
				word[i] ^= word[i+half]
			}
		}
	}
	return word
}

// PolarEncoder encodes bits, one to a byte.
type PolarEncoder struct{ PolarCode }

func (e PolarEncoder) Form(at kernel.Site) kernel.Form {
	places, size := e.information(e.reversed), e.size()
	words := max(4096/size, 1)
	form := wordwise(at, int64(len(places)), size, words, words*size, 128, "polar_encoder")
	// The tables hold a byte for each place, eight to an entry.
	offset, kept := make([]uint64, size/8), make([]uint64, size/8)
	for place, value := range e.offset() {
		offset[place/8] |= uint64(value) << (place % 8 * 8)
		if !e.Frozen[e.reversed(place)] {
			kept[place/8] |= 0xff << (place % 8 * 8)
		}
	}
	form.Fields = fieldsOf(kernel.Table("places", kernel.I32, places), kernel.Words("offset", offset), kernel.Words("kept", kept))
	form.Defines["SYSTEMATIC"] = e.Systematic
	return form
}

// PolarDecoder decodes floats that are positive for a 1, by successive cancellation with the min-sum rule.
type PolarDecoder struct {
	PolarCode
	// Paths, if above 1, is the size of a list of candidates. It is at most 64.
	Paths int64
}

// The moves of a decoder at a node of the code's tree. polar_decoder.cu describes them.
const (
	polarLeft = iota
	polarRight
	polarJoin
	polarDecide
	polarFrozen
)

// moves returns a walk through the subtree that has the 2^level places of u from first on. It enters no subtree that is all
// frozen. Without a list, neither does it enter one that is all information.
func (d PolarDecoder) moves(walk []complex128, level, first int) []complex128 {
	move := func(kind int) { walk = append(walk, complex(float64(kind|level<<3|first<<8), 0)) }
	frozen := func(first, size int) (count int) {
		for _, is := range d.Frozen[first : first+size] {
			if is {
				count++
			}
		}
		return count
	}
	size, half, list := 1<<level, 1<<level/2, d.Paths > 1
	switch count := frozen(first, size); {
	case count == size:
		move(polarFrozen)
	case count == 0 && (!list || size == 1):
		move(polarDecide)
	default:
		if list || frozen(first, half) < half {
			move(polarLeft)
			walk = d.moves(walk, level-1, first)
		}
		if list || frozen(first+half, half) < half {
			move(polarRight)
			walk = d.moves(walk, level-1, first+half)
			move(polarJoin)
		}
	}
	return walk
}

func (d PolarDecoder) Form(at kernel.Site) kernel.Form {
	places, size := d.information(func(place int) int { return place }), d.size()
	var form kernel.Form
	if d.Paths > 1 {
		form = wordwise(at, size, int64(len(places)), 1, 4*size*(d.Paths+1+kernel.CeilDiv(d.Paths, 32)), 4*d.Paths*max(size/1024, 1), "polar_decoder", "polar_list")
		form.Defines["PATHS"] = d.Paths
	} else {
		// A GPU's words take 18 KiB where they can, so that a dozen groups share a multiprocessor. A CPU's fill its vectors.
		words := min(max(2048/size, 1), 32)
		if !at.Device.Wide {
			words = min(max(16384/size, 4), 16)
		}
		form = wordwise(at, size, int64(len(places)), words, (9*size+8)*words, max(size/32, 32), "polar_decoder", "polar_cancel")
	}
	// The decoder takes the frozen bits for zeros, since it takes their share out of the word first.
	sources, offset := make([]complex128, size), d.offset()
	for place := range sources {
		source := d.reversed(place)
		sources[place] = complex(float64(source<<1|int(offset[source])), 0)
	}
	moves := append(d.moves(nil, d.levels(), 0), -1)
	form.Fields = fieldsOf(
		kernel.Table("places", kernel.I32, places), kernel.Table("sources", kernel.I32, sources), kernel.Table("moves", kernel.I32, moves),
	)
	form.Defines["LEVELS"], form.Defines["SYSTEMATIC"] = d.levels(), d.Systematic
	return form
}

package shape

import (
	"slices"

	"gocuda/engine/kernel"
)

// ldpcMemory says where the bytes of one frame lie while it is decoded. Each column has a posterior, at an address. Those below
// nearBytes are near, in shared memory, and the others are far, in scratch memory. Each one of the matrix has a message.
type ldpcMemory struct {
	*Layers
	// bases has the address of each block. The first addresses are spare: a pair of blocks for each loan of a layer, or one
	// posterior that fills up short lists.
	bases                        []int
	spares, nearBytes, addresses int
	// A layer's messages form a row of stride bytes for each of its slots.
	stride, messageBytes int
	nearMessages         bool
	// ways is how many rows a lane takes, 1 or 4. Elements of a block that lie size / ways apart are neighbours in memory.
	ways int
}

// isLent reports whether circulant i of a layer works on a copy of its block. It must if it has a hole, or shares that block.
func isLent(layer []circulant, i int) bool {
	return layer[i].hole != noHole || i > 0 && layer[i-1].block == layer[i].block
}

// place lays a frame out, with so many bytes of shared memory.
func (l *Layers) place(shared, ways int) ldpcMemory {
	m := ldpcMemory{Layers: l, ways: ways, spares: ways, stride: l.width, bases: make([]int, len(l.places)/l.size)}
	if l.width > 8 {
		m.stride = roundUp(l.width, 32)
	}
	uses := make([]int, len(m.bases))
	for _, layer := range l.circulants {
		loans := 0
		for i, c := range layer {
			if uses[c.block]++; isLent(layer, i) {
				loans++
			}
		}
		m.spares = max(m.spares, 2*loans*l.size)
	}
	m.addresses = m.spares + len(l.places)
	m.messageBytes = roundUp(max(int(l.Depth())*m.stride, len(l.places)), 16)

	busiest := blockPlaces(len(uses), len(uses), 1)
	slices.SortStableFunc(busiest, func(a, b int) int { return uses[b] - uses[a] })
	for i, block := range busiest {
		m.bases[block] = m.spares + i*l.size
		// Where not all fit, an accumulator's blocks are all far. The layers are then alike, and more frames share a multiprocessor.
		if end := m.bases[block] + l.size; m.addresses <= shared || end <= shared && uses[block] > 2 {
			m.nearBytes = end
		}
	}
	m.nearMessages = m.addresses+m.messageBytes <= shared/2
	return m
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// offset returns where in its block an element lies.
func (m ldpcMemory) offset(element int) int {
	if element == noHole {
		return noHole
	}
	return element%(m.size/m.ways)*m.ways + element/(m.size/m.ways)
}

func (m ldpcMemory) address(column int) int {
	return m.bases[m.places[column]/m.size] + m.offset(m.places[column]%m.size)
}

// circulantWords returns a Circulant as the kernel for so many ways reads it.
func (m ldpcMemory) circulantWords(base, shift int) []int {
	if quads := m.size / 4; m.ways == 4 {
		return []int{base + shift%quads*4, (quads-shift%quads)<<8 | shift/quads*8}
	}
	return []int{base, shift}
}

// columns returns the column at each address that is not spare.
func (m ldpcMemory) columns() []int {
	columns := make([]int, len(m.places))
	for column := range columns {
		columns[m.address(column)-m.spares] = column
	}
	return columns
}

// ldpcLayer is a Layer of ldpc_frame.cu.
type ldpcLayer struct {
	rows, firstLoan, loans int
	// slots has the base and the shift of each near circulant, and then of each far one. Those of lists are only counted.
	slots [2][][2]int
}

// schedule returns the layers, the words of their Loans, and for a matrix of lists the address that goes with each message.
func (m ldpcMemory) schedule() (layers []ldpcLayer, loans, lists []int) {
	side := func(address int) int { return flag(address >= m.nearBytes) }
	for _, circulants := range m.circulants {
		layer := ldpcLayer{rows: m.size, firstLoan: len(loans) / 2}
		for i, c := range circulants {
			base := m.bases[c.block]
			if isLent(circulants, i) {
				loans, base = append(loans, base, m.offset(c.hole)), 2*layer.loans*m.size
				layer.loans++
			}
			layer.slots[side(base)] = append(layer.slots[side(base)], [2]int{base, c.shift})
		}
		layers = append(layers, layer)
	}
	for _, rows := range m.listed {
		layer, addresses := ldpcLayer{rows: len(rows)}, make([]int, len(rows[0])*m.stride)
		layer.slots[side(0)] = make([][2]int, len(rows[0]))
		for r, row := range rows {
			for slot, column := range row {
				addresses[slot*m.stride+r] = m.address(column)
			}
		}
		layers, lists = append(layers, layer), append(lists, addresses...)
	}
	return layers, loans, lists
}

// mostSlots returns the most near slots that a layer has, for side 0, or the most far ones.
func mostSlots(layers []ldpcLayer, side int) (most int) {
	for _, layer := range layers {
		most = max(most, len(layer.slots[side]))
	}
	return most
}

// layerTable returns the words of the Layers of ldpc_frame.cu, and the macros that give their shape. A blank one ends them.
func (m ldpcMemory) layerTable(layers []ldpcLayer) (words []int, _ kernel.Defines) {
	mostNear, mostFar := mostSlots(layers, 0), mostSlots(layers, 1)
	slots, leastNear, leastFar := max(mostNear+mostFar, 1), mostNear, mostFar
	circulants, messages := 2, 0
	if m.listed == nil {
		circulants = roundUp(slots, 2)
	}
	for i, layer := range layers {
		near, far, nextFar := len(layer.slots[0]), len(layer.slots[1]), 0
		leastNear, leastFar = min(leastNear, near), min(leastFar, far)
		for _, next := range layers[(i+1)%len(layers)].slots[1] {
			if !slices.ContainsFunc(layer.slots[1], func(slot [2]int) bool { return slot[0] == next[0] }) {
				nextFar = next[0] - m.nearBytes
			}
		}
		first := messages
		if messages += (near + far) * m.stride; i == len(layers)-1 {
			messages = 0
		}
		words = append(words, layer.rows, near, far, first, layer.firstLoan, layer.loans, messages, nextFar)
		inOrder := make([][2]int, slots+1)
		copy(inOrder, layer.slots[0])
		copy(inOrder[mostNear:], layer.slots[1])
		for _, slot := range inOrder[:circulants] {
			words = append(words, m.circulantWords(slot[0], slot[1])...)
		}
	}
	return append(words, make([]int, len(words)/len(layers))...), kernel.Defines{
		"LAYERS": len(layers), "CIRCULANTS": circulants, "SLOTS": slots, "USUAL_SLOTS": kernel.CeilDiv(m.Depth(), int64(len(layers))),
		"NEAR": mostNear, "FAR": mostFar, "LEAST_NEAR": leastNear, "LEAST_FAR": leastFar,
	}
}

package shape

import (
	"encoding/binary"
	"math"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// LDPC decodes frames of a low-density parity-check code, with a group for each frame. Its input is a soft bit for each
// column, positive for a 1, at any scale. Its output is the bits of the Wanted columns. Every device gives the same bits.
type LDPC struct {
	*Layers
	// Wanted are the columns that carry information.
	Wanted     []int
	Iterations int64
	// StopEarly ends a frame's iterations once it passes every check.
	StopEarly bool
}

const (
	// A log-likelihood ratio of 1 is so many steps of a posterior or a message, and a soft bit has at most ldpcStrongest.
	ldpcUnit, ldpcStrongest = 6, 60
	// So many of a frame's soft bits set its scale.
	ldpcSamples = 2048
	// A lane holds the slots of a row in registers, if it has no more than these.
	ldpcMostHeld = 48
)

func (c LDPC) Form(at kernel.Site) kernel.Form {
	d, rows, group, shared := at.Device, "ldpc_vectors", 1, 0
	if d.Wide {
		rows, group = "ldpc_lanes", lanes(d, min(int64(c.width), 512))
		shared = d.SharedBytes - 4*group - 256
	}
	m, columns, bits := c.place(shared), len(c.places), int64(len(c.Wanted))
	layers, loans, lists := m.schedule()
	table, defines := m.layerTable(layers)

	wanted := make([]int, bits)
	for i, column := range c.Wanted {
		wanted[i] = m.address(column)
	}
	far, scratch := roundUp(m.addresses-m.nearBytes, 128), 0
	if !m.nearMessages {
		scratch = far + roundUp(m.messageBytes, 128)
	}
	for name, value := range (kernel.Defines{
		"COLUMNS": columns, "WANTED": bits, "SIZE": c.size, "STRIDE": m.stride, "LISTED": flag(c.listed != nil),
		"SPARES": m.spares, "NEAR_BYTES": m.nearBytes, "FAR_BYTES": far, "MESSAGE_BYTES": m.messageBytes, "SCRATCH": scratch,
		"NEAR_MESSAGES": flag(m.nearMessages), "LENDS": flag(loans != nil), "MOST_HELD": ldpcMostHeld,
		"STRONGEST": ldpcStrongest, "SAMPLES": min(columns, ldpcSamples, d.SharedBytes/8),
	}) {
		defines[name] = value
	}
	frames := c.framesAtOnce(d, int64(scratch))
	return kernel.Form{
		Footprint: Rowwise(int64(columns), bits),
		Files:     []kernel.File{kernels.File("ldpc_frame"), kernels.File("ldpc_check"), kernels.File(rows), kernels.File("ldpc_scale"), kernels.File("ldpc")},
		Defines:   defines,
		Fields: fieldsOf(
			integers("layers", table), integers("loans", loans), integers("lists", lists), integers("columns", m.columns()),
			integers("wanted", wanted), integers("surplus", surplus(float64(bits)/float64(columns))),
			kernel.Integer("iterations", c.Iterations), kernel.Integer("stop_early", int64(flag(c.StopEarly))),
		),
		// A job that begins inside a frame touches one more.
		Tiling: &kernel.Tiling{
			Lanes: group, Tile: bits, MaxGroups: frames, Scratch: (frames + 1) * int64(scratch), Groups: func(tiles int) int { return tiles + 1 },
		},
	}
}

// framesAtOnce bounds a launch, by its scratch memory and by its time. A card's memory stands for its speed.
func (c LDPC) framesAtOnce(d device.Info, scratch int64) int64 {
	if d.Memory == 0 {
		return max(4<<20/max(scratch, 1<<10), 4*int64(d.Cores), 1)
	}
	work := max(c.Depth(), 1) * int64(max(c.width, 32)) * max(c.Iterations, 1)
	return max(min(d.Memory/256/max(scratch, 1), d.Memory/work, 1<<16), 16)
}

// layerTable returns the words of the Layers of ldpc_frame.cu, and the macros that give their shape.
func (m ldpcMemory) layerTable(layers []ldpcLayer) (words []int, _ kernel.Defines) {
	most, least := [2]int{}, [2]int{math.MaxInt, math.MaxInt}
	for _, layer := range layers {
		for side, slots := range layer.slots {
			most[side], least[side] = max(most[side], len(slots)), min(least[side], len(slots))
		}
	}
	messages, circulants := 0, 2
	if m.listed == nil {
		circulants = roundUp(max(most[0]+most[1], 1), 2)
	}
	for _, layer := range layers {
		near, far := len(layer.slots[0]), len(layer.slots[1])
		words = append(words, layer.rows, near, far, messages, layer.firstLoan, layer.loans, 0, 0)
		messages += (near + far) * m.stride
		slots := make([][2]int, most[0]+most[1]+2)
		copy(slots, layer.slots[0])
		copy(slots[most[0]:], layer.slots[1])
		for _, slot := range slots[:circulants] {
			words = append(words, slot[:]...)
		}
	}
	return words, kernel.Defines{
		"LAYERS": len(layers), "CIRCULANTS": circulants, "NEAR": most[0], "FAR": most[1], "LEAST_NEAR": least[0], "LEAST_FAR": least[1],
	}
}

// surplus returns, for each size of a soft bit, how much more information it carries than a good code of some rate needs on
// average, in 1/4096 bit.
func surplus(rate float64) []int {
	needed, table := rate+0.3*rate*(1-rate), make([]int, ldpcStrongest+1)
	for steps := range table {
		wrong := 1 / (1 + math.Exp(float64(steps)/ldpcUnit))
		table[steps] = int(math.Round(4096 * (1 + wrong*math.Log2(wrong) + (1-wrong)*math.Log2(1-wrong) - needed)))
	}
	return table
}

// integers passes a table of i32.
func integers(name string, values []int) kernel.Arg {
	table := kernel.Table(name, kernel.I32, nil)
	for _, value := range values {
		table.Fields[0].Data = binary.LittleEndian.AppendUint32(table.Fields[0].Data, uint32(value))
	}
	return table
}

// flag returns a condition as the preprocessor takes it.
func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

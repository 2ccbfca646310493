package shape

import (
	"encoding/binary"
	"math"
	"slices"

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
	ldpcMostHeld = 40
	// It has so many reads of a frame's input or output on their way.
	ldpcBatch = 8
)

func (c LDPC) Form(at kernel.Site) kernel.Form {
	d, columns, bits := at.Device, len(c.places), int64(len(c.Wanted))
	m, group, rowFiles := c.layOut(d)
	layers, loans, lists := m.schedule()
	table, defines := m.layerTable(layers)
	var files []kernel.File
	for _, name := range slices.Concat([]string{"ldpc_frame", "ldpc_check"}, rowFiles, []string{"ldpc_scale", "ldpc"}) {
		files = append(files, kernels.File(name))
	}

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
		"BIAS": 128 * flag(m.ways == 4), "BATCH": ldpcBatch, "GROUPS_AT_ONCE": m.groupsAtOnce(group, defines["SLOTS"].(int)),
		"STRONGEST": ldpcStrongest, "SAMPLES": min(columns, ldpcSamples, d.SharedBytes/8),
	}) {
		defines[name] = value
	}
	frames := c.framesAtOnce(d, int64(scratch))
	return kernel.Form{
		Footprint: Rowwise(int64(columns), bits),
		Files:     files,
		Defines:   defines,
		Fields: fieldsOf(
			integers("layers", table), integers("loans", loans), integers("lists", lists), integers("columns", m.columns()),
			integers("wanted", wanted), integers("surplus", surplus(len(c.Wanted), columns)),
			kernel.Integer("iterations", c.Iterations), kernel.Integer("stop_early", int64(flag(c.StopEarly))),
		),
		// A job that begins inside a frame touches one more.
		Tiling: &kernel.Tiling{
			Lanes: group, Tile: bits, MaxGroups: frames, Scratch: (frames + 1) * int64(scratch), Copies: ldpcBatch,
			Groups: func(tiles int) int { return tiles + 1 },
		},
	}
}

// layOut returns a frame's memory on a device, the lanes of its group, and the files that update a layer.
func (l *Layers) layOut(d device.Info) (_ ldpcMemory, group int, files []string) {
	if !d.Wide {
		return l.place(0, 1), 1, []string{"ldpc_vectors"}
	}
	withWays := func(ways int) ldpcMemory {
		group = lanes(d, min(int64(l.width/ways), 512/int64(ways)))
		return l.place(d.SharedBytes-4*group-256, ways)
	}
	// Four rows to a lane take half the instructions, if there are still enough for a warp.
	if l.size%4 == 0 && l.size >= 64 {
		m := withWays(4)
		if layers, _, _ := m.schedule(); mostSlots(layers, 0)+mostSlots(layers, 1) <= ldpcMostHeld {
			return m, group, []string{"ldpc_slots", "ldpc_quads"}
		}
	}
	m := withWays(1)
	return m, group, []string{"ldpc_slots", "ldpc_lanes"}
}

// groupsAtOnce returns how many groups a multiprocessor of 64 Ki registers can hold without spilling them.
func (m ldpcMemory) groupsAtOnce(group, slots int) int {
	registers := 36 + 2*min(slots, ldpcMostHeld)
	if m.ways == 4 {
		registers = 56 + 6*slots
	}
	return min(max(1<<16/registers/group, 1), 16)
}

// framesAtOnce bounds a launch, by its scratch memory and by its time. A card's memory stands for its speed.
func (c LDPC) framesAtOnce(d device.Info, scratch int64) int64 {
	if d.Memory == 0 {
		return max(4<<20/max(scratch, 1<<10), 4*int64(d.Cores), 1)
	}
	work := max(c.Depth(), 1) * int64(max(c.width, 32)) * max(c.Iterations, 1)
	return max(min(d.Memory/256/max(scratch, 1), d.Memory/work, 1<<16), 16)
}

// surplus returns two tables by the size of a soft bit, in 1/4096. The first has how many more bits of information it carries than
// a good code of some rate needs on average. The second has whether it is not faint, less the share of bits that should not be.
func surplus(bits, columns int) []int {
	const faint = 0.75 * ldpcUnit
	rate := float64(bits) / float64(columns)
	// A short code needs more than a long one, by the inverse root of its length.
	margin := max(0.3*rate*(1-rate), min(2/math.Sqrt(float64(columns)), (1-rate)/2))
	var information, clarity []int
	for steps := range ldpcStrongest + 1 {
		wrong := 1 / (1 + math.Exp(float64(steps)/ldpcUnit))
		carried := 1 + wrong*math.Log2(wrong) + (1-wrong)*math.Log2(1-wrong)
		information = append(information, int(math.Round(4096*(carried-rate-margin))))
		clarity = append(clarity, int(math.Round(4096*(0.2*(1-rate)-float64(flag(float64(steps) < faint))))))
	}
	return append(information, clarity...)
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

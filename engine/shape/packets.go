package shape

import (
	"fmt"
	"strings"

	"gocuda/engine/kernel"
)

// Packets gives a group of lanes to each packet of a table, and calls f(PACKET, ...) on all those lanes. The top of
// packets.cu has what the function may use. Blocks apply it with Builder.ForPackets.
type Packets struct {
	Func
	// Whole keeps each packet to one group, for a function whose outputs depend on each other. Otherwise a long packet is
	// cut into slices, with a group for each.
	Whole bool
	// State is the bytes that one table leaves at job.state_out, for the next to find at job.state_in.
	State int64
}

func (p Packets) Form(at kernel.Site) kernel.Form {
	table, slices := at.Packets, int64(1)
	tiling := &kernel.Tiling{Lanes: 1, Tile: 1 << 14, Packets: true, State: p.State}
	if at.Device.Wide {
		tiling.Lanes, tiling.Tile = lanes(at.Device, 128), 2048
	}
	if !p.Whole && table.Rows > 0 {
		// Every packet gets as many groups, and those that a short one has no slice for return at once.
		most := 16 * (table.Rows + table.Out.Len()/tiling.Tile) / table.Rows
		slices = min(kernel.CeilDiv(table.Longest, tiling.Tile), most)
	}
	tiling.Groups = func(int) int { return int(table.Rows * slices) }

	var inputs []string
	for port := range at.In {
		inputs = append(inputs, fmt.Sprintf("DO(%d, INPUT%s)", port, strings.TrimPrefix(fmt.Sprint(port), "0")))
	}
	return kernel.Form{
		Footprint: table.Footprint,
		Effort:    8,
		Files:     []kernel.File{kernels.File("packets"), p.File, kernels.File("each_packet")},
		Defines:   p.defines(kernel.Defines{"PORTS": len(at.In), "EACH_INPUT(DO)": strings.Join(inputs, " "), "COMPUTE": p.call("s", "checked", "&packet")}),
		Fields:    append(table.Fields(), append(p.fields(), kernel.Integer("slices", slices).Fields...)...),
		Tiling:    tiling,
	}
}

// JoinPackets makes each packet of its inputs' spans, one after the other, and fills it up with zeros.
func JoinPackets() Packets { return Packets{Func: Call(kernels.File("join_packet"))} }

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
	// Workspace is the bytes of shared memory that the function has at WORKSPACE.
	Workspace int64
	// Lanes is the size of a wide group, for packets that are too long for the usual 128.
	Lanes int64
	// State is the bytes that one table leaves at job.state_out, for the next to find at job.state_in.
	State int64
	// LooksBack lets a packet begin so many elements before index 0. After unlock() it finds there what the last run's framer
	// had not taken.
	LooksBack int64
}

func (p Packets) Form(at kernel.Site) kernel.Form {
	var inputs []string
	for port := range at.In {
		inputs = append(inputs, fmt.Sprintf("DO(%d, INPUT%s)", port, strings.TrimPrefix(fmt.Sprint(port), "0")))
	}
	form := kernel.Form{
		Effort:  8,
		Files:   []kernel.File{kernels.File("own"), kernels.File("packets"), p.File, kernels.File("each_packet")},
		Defines: p.defines(kernel.Defines{"PORTS": len(at.In), "EACH_INPUT(DO)": strings.Join(inputs, " "), "COMPUTE": p.call("s", "checked", "&packet")}),
		Fields:  p.fields(),
		Tiling:  &kernel.Tiling{Lanes: 1, Tile: 1 << 14, State: p.State},
	}
	if form.LooksBack = p.LooksBack; at.Device.Wide {
		form.Tiling.Lanes, form.Tiling.Tile = lanes(at.Device, max(p.Lanes, 128)), 2048
	}
	form.Defines["WORKSPACE_WORDS"] = kernel.CeilDiv(p.Workspace, 4)
	return withTables(form, func(form *kernel.Form, table kernel.Packets) {
		slices, tile := int64(1), form.Tiling.Tile
		if !p.Whole && table.Rows > 0 {
			// Every packet gets as many groups, and those that a short one has no slice for return at once.
			slices = min(kernel.CeilDiv(table.Longest, tile), 16*(table.Rows+table.Out.Len()/tile)/table.Rows)
		}
		form.Fields = append(form.Fields, kernel.Integer("slices", slices).Fields...)
		form.Tiling.Groups = func(int) int { return int(table.Rows * slices) }
	})
}

// withTables makes a form one of packets, and returns it for an empty table. The form of each table has that table's footprint
// and fields, and what fit adds.
func withTables(form kernel.Form, fit func(*kernel.Form, kernel.Packets)) kernel.Form {
	form.Tiling.ForPackets = func(table kernel.Packets) *kernel.Form {
		own, tiling := form, *form.Tiling
		own.Tiling, own.Footprint, own.Fields = &tiling, table.Footprint, append(table.Fields(), form.Fields...)
		fit(&own, table)
		return &own
	}
	return *form.Tiling.ForPackets(kernel.Packets{})
}

// JoinPackets makes each packet of its inputs' spans, one after the other, and fills it up with zeros.
func JoinPackets() Packets { return Packets{Func: Call(kernels.File("join_packet"))} }

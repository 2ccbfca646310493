package dtv

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"gocuda/engine/shape"
)

//go:embed ldpc_tables.txt
var ldpcTables string

// ldpcGroup is how many information bits share a row of a table.
const ldpcGroup = 360

// ldpcCode is the LDPC code of a frame (clause 5.3.2).
type ldpcCode struct {
	frame
	// Bit m of group g enters the accumulators (x + m·q) mod (nLDPC − nBCH), for each x of table[g].
	table [][]int
	q     int
}

// ldpcOf returns the code of a frame that DVB-S2 has. DVB-T2's is the same, unless that has a table of its own.
func ldpcOf(standard string, f frame) ldpcCode {
	_, text, found := strings.Cut(ldpcTables, standard+" "+f.size+" "+f.rate+"\n")
	if !found {
		_, text, _ = strings.Cut(ldpcTables, "STANDARD_DVBS2 "+f.size+" "+f.rate+"\n")
	}
	c := ldpcCode{frame: f, table: make([][]int, f.nBCH/ldpcGroup), q: int(f.nLDPC-f.nBCH) / ldpcGroup}
	for g := range c.table {
		var row string
		row, text, _ = strings.Cut(text, ",")
		for _, word := range strings.Fields(row) {
			x, _ := strconv.Atoi(word)
			c.table[g] = append(c.table[g], x)
		}
	}
	return c
}

// parityChecks returns the code's matrix. Check i sums accumulator i's information bits, and the parity bits i − 1 and i.
func (c ldpcCode) parityChecks() shape.SparseMatrix {
	rows := make([][]int, c.q*ldpcGroup)
	for g, addresses := range c.table {
		for _, x := range addresses {
			for m := range ldpcGroup {
				i := (x + m*c.q) % len(rows)
				rows[i] = append(rows[i], g*ldpcGroup+m)
			}
		}
	}
	for i := range rows {
		if rows[i] = append(rows[i], int(c.nBCH)+i); i > 0 {
			rows[i] = append(rows[i], int(c.nBCH)+i-1)
		}
	}
	return shape.SparseMatrix{Columns: int(c.nLDPC), Rows: rows}
}

// knownLayers has the *shape.Layers of each frame that has been decoded.
var knownLayers sync.Map

// s2Layers returns the layers of a frame's code in DVB-S2.
func s2Layers(f frame) *shape.Layers {
	layers, known := knownLayers.Load(f)
	if !known {
		layers, _ = knownLayers.LoadOrStore(f, ldpcOf("STANDARD_DVBS2", f).parityChecks().Layers())
	}
	return layers.(*shape.Layers)
}

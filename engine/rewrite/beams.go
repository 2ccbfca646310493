package rewrite

import (
	"fmt"

	"gocuda/engine/plan"
	"gocuda/engine/shape"
)

// formBeams makes a shape.Beams of the rows of each block's matrix.
func formBeams(g *graph) {
	var matrices groups[string]
	for _, op := range g.ops {
		if _, ok := shapeOf[shape.WeightedSum](op); ok {
			row := &plan.Member{Ops: []*plan.Op{op}}
			for _, edge := range op.In {
				row.Reads = append(row.Reads, edge.From)
			}
			matrices.add(op.Owner, row)
		}
	}
	for _, block := range matrices.keys {
		rows := matrices.members[block]
		beams := &shape.Beams{Device: g.device, Sample: rows[0].Ops[0].Out, Rows: int64(len(rows)), Columns: int64(len(rows[0].Reads))}
		if len(rows) > 1 && beams.Fits() && (g.forced || beams.Pays()) {
			g.join(fmt.Sprintf("a beamformer of %d inputs and %d beams", beams.Columns, beams.Rows), beams, rows)
		}
	}
}

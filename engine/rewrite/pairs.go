package rewrite

import (
	"fmt"
	"slices"

	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/shape"
)

// correlatePairs makes a shape.Pairs of the sums of x_a · conj(x_b) that have one length, and are connected by their inputs.
func correlatePairs(g *graph) {
	var alike groups[shape.Correlation]
	for _, op := range g.ops {
		sum, ok := shapeOf[shape.Reduce](op)
		if !ok || sum.File != shape.Sum().File || op.Out != kernel.CF32 || !g.private(op.In[0]) {
			continue
		}
		product := op.In[0].From
		if m, ok := shapeOf[shape.Map](product); ok && m.File == shape.MultiplyConjugate().File {
			member := &plan.Member{Ops: []*plan.Op{product, op}, Reads: []*plan.Op{product.In[0].From, product.In[1].From}}
			alike.add(shape.Correlation{Bins: sum.Width, Length: sum.Rows}, member)
		}
	}
	for _, sums := range alike.keys {
		arrays := connected(alike.members[sums])
		for _, key := range arrays.keys {
			members := arrays.members[key]
			pairs := &shape.Pairs{Correlation: sums, Device: g.device}
			pairs.Members, pairs.Antennas = numberInputs(members)
			if len(members) > 1 && (g.forced || pairs.Pays()) {
				g.join(fmt.Sprintf("a correlator of %d baselines among %d inputs", len(members), pairs.Antennas), pairs, members)
			}
		}
	}
}

// connected groups members so that no two groups have an input in common.
func connected(members []*plan.Member) (arrays groups[*plan.Op]) {
	merged := map[*plan.Op]*plan.Op{}
	leader := func(input *plan.Op) *plan.Op {
		for merged[input] != nil {
			input = merged[input]
		}
		return input
	}
	for _, m := range members {
		if a, b := leader(m.Reads[0]), leader(m.Reads[1]); a != b {
			merged[b] = a
		}
	}
	for _, m := range members {
		arrays.add(leader(m.Reads[0]), m)
	}
	return arrays
}

// numberInputs returns the numbers of each member's two inputs, and how many different ones there are.
func numberInputs(members []*plan.Member) (pairs [][2]int64, count int64) {
	var inputs []*plan.Op
	number := func(input *plan.Op) int64 {
		if !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
		return int64(slices.Index(inputs, input))
	}
	for _, m := range members {
		pairs = append(pairs, [2]int64{number(m.Reads[0]), number(m.Reads[1])})
	}
	return pairs, int64(len(inputs))
}

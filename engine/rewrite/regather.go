package rewrite

import (
	"gocuda/engine/plan"
	"gocuda/engine/shape"
)

// regather has an op that interleaves all the ways of a stream, in their order, read that stream instead.
func regather(g *graph) {
	for _, op := range g.ops {
		if op.Form == nil || op.Form.Inline == nil || op.Form.Inline.Interleaves == 0 || !readsAllWays(op) {
			continue
		}
		found := Found{What: "a split that is undone"}
		var unneeded []*plan.Op
		for _, edge := range op.In {
			if found.Ops = append(found.Ops, edge.From); !edge.From.Exported && len(g.readers[edge.From]) == 1 {
				unneeded = append(unneeded, edge.From)
			}
		}
		found.Ops = append(found.Ops, op)
		g.replace(op, shape.Same{}, []plan.Edge{{From: op.In[0].From.In[0].From, Type: op.In[0].Type}}, unneeded...)
		g.found = append(g.found, found)
	}
}

func readsAllWays(op *plan.Op) bool {
	for port, edge := range op.In {
		way := edge.From.Way()
		if way == nil || way.Index != int64(port) || way.Ways != int64(len(op.In)) ||
			way.Run*edge.From.Out.Size != op.Form.Inline.Interleaves*edge.Type.Size ||
			edge.From.In[0].From != op.In[0].From.In[0].From {
			return false
		}
	}
	return true
}

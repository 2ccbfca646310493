package rewrite

import (
	"fmt"
	"math/bits"

	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/shape"
)

// bankTuners makes a shape.Bank of the filters that have one input and one decimation, with any mixer in front of each.
// All of a bank's members pay for its longest, so far longer ones get another.
func bankTuners(g *graph) {
	type key struct {
		input       plan.Edge
		out         kernel.Type
		decimation  int64
		lengthClass int
	}
	newBank := func(input plan.Edge, out kernel.Type) *shape.Bank {
		return &shape.Bank{Site: kernel.Site{Device: g.device, In: []kernel.Type{input.Type}, Out: out}}
	}
	var banks groups[key]
	for _, op := range g.ops {
		if f, ok := shapeOf[shape.FIR](op); ok && f.Interpolation <= 1 && !op.Out.Integer() {
			input, mixer := g.beforeMixer(op.In[0])
			m := &plan.Member{Ops: append(mixer, op), Reads: []*plan.Op{input.From}}
			if parts := newBank(input, op.Out).PartsFor(shapesOf(m)); parts > 0 {
				banks.add(key{input, op.Out, f.Decimation, bits.Len64(uint64(parts - 1))}, m)
			}
		}
	}
	for _, k := range banks.keys {
		bank, members := newBank(k.input, k.out), banks.members[k]
		var tuners [][]kernel.Shape
		for _, m := range members {
			tuners, bank.Parts = append(tuners, shapesOf(m)), max(bank.Parts, bank.PartsFor(shapesOf(m)))
		}
		if bank.Members = len(members); bank.Members > 1 && (g.forced || bank.Pays(tuners)) {
			g.join(fmt.Sprintf("a bank of %d filters that share their transforms", bank.Members), bank, members)
		}
	}
}

func shapesOf(m *plan.Member) (shapes []kernel.Shape) {
	for _, op := range m.Ops {
		shapes = append(shapes, op.Form.Shape)
	}
	return shapes
}

// beforeMixer returns what a stream is before it is shifted in frequency, and the ops that shift it.
func (g *graph) beforeMixer(shifted plan.Edge) (plan.Edge, []*plan.Op) {
	mixer := shifted.From
	if !g.private(shifted) {
		return shifted, nil
	}
	if _, ok := shapeOf[shape.Rotate](mixer); ok {
		return mixer.In[0], []*plan.Op{mixer}
	}
	if _, ok := shapeOf[shape.Product](mixer); ok && len(mixer.In) == 2 && mixer.Out == kernel.CF32 {
		for port, local := range mixer.In {
			if _, ok := shapeOf[shape.Wave](local.From); ok && g.private(local) {
				return mixer.In[1-port], []*plan.Op{local.From, mixer}
			}
		}
	}
	return shifted, nil
}

package plan

import (
	"math/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// randomSketch has forks, joins and tiled ops. The host reads every end, and some streams on the way.
func randomSketch(random *rand.Rand) *sketch {
	s, read := &sketch{}, map[*Op]bool{}
	s.upload()
	recent := func() *Op {
		op := s.ops[max(len(s.ops)-1-random.Intn(1+random.Intn(4)), 0)]
		read[op] = true
		return op
	}
	shapes := []kernel.Shape{point, point, point, window, filter, shape.Reduce{Rows: 50, Width: 1}, shape.FFT{Size: 8}}
	for range 1 + random.Intn(100) {
		if random.Intn(5) == 0 {
			s.op("join", point, recent(), recent())
		} else {
			s.op("step", shapes[random.Intn(len(shapes))], recent())
		}
	}
	for _, op := range s.ops[1:] {
		op.Exported = !read[op] || random.Intn(10) == 0
	}
	return s
}

func TestEveryPlanCanRun(t *testing.T) {
	for seed := range int64(500) {
		s, home := randomSketch(rand.New(rand.NewSource(seed))), map[*Op]*Stage{}
		holds := func(claim string, ok bool) { require.True(t, ok, "seed %d: %s", seed, claim) }
		stages := Cut(s.ops, seed%10 > 0)
		holds("levels rise", slices.IsSortedFunc(stages, func(a, b *Stage) int { return a.Level - b.Level }))
		for _, stage := range stages {
			holds("a stage is bounded", len(stage.Ops) <= maxOps && (seed%10 > 0 || len(stage.Ops) == 1))
			for _, op := range stage.Ops {
				holds("an op runs once", home[op] == nil)
				holds("the host reads only what is stored", !op.Exported || op == stage.Root())
				holds("a stage has one anchor", op.Form.Inline != nil || op == stage.Anchor)
				holds("a library runs alone", !op.Form.Alone() || len(stage.Ops) == 1)
				for _, edge := range op.In {
					from := home[edge.From]
					stored := edge.From.Form == nil || from != nil && from.Root() == edge.From && from.Level < stage.Level
					holds("an input is fused, or was stored earlier", from == stage || stored && slices.Contains(stage.Reads, edge.From))
				}
				home[op] = stage
			}
		}
		holds("every op runs", len(home) == len(s.ops)-1)
	}
}

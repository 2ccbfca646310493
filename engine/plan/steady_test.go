package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

func weights(length int) kernel.Shape {
	return shape.Map(shape.Sum(kernel.Cycle("k", kernel.F32, make([]complex128, length))))
}

// steadyOps returns the ops of a row that are steady, and the period of its runs.
func steadyOps(shapes ...kernel.Shape) (names string, period int64) {
	s := &sketch{}
	x := s.upload()
	for i, sh := range shapes {
		x = s.op(string(rune('a'+i)), sh, x)
	}
	x.Exported = true
	found := Cut(s.ops, true)[0].findRuns()
	for _, op := range s.ops {
		if found.steady[op] {
			names += op.Owner
		}
	}
	return names, found.period
}

func TestSteadyOps(t *testing.T) {
	for name, c := range map[string]struct {
		row    []kernel.Shape
		steady string
		period int64
	}{
		"runs end wherever either table does": {[]kernel.Shape{weights(48), point, weights(32)}, "ac", 16},
		"on either side of a tiled op":        {[]kernel.Shape{weights(64), shape.FFT{Size: 64}, weights(64)}, "ac", 64},
		"not if read at another index":        {[]kernel.Shape{weights(64), point, shape.Shift{By: 1}, weights(32)}, "d", 32},
		"not if the runs would be short":      {[]kernel.Shape{weights(33), weights(32)}, "b", 32},
	} {
		steady, period := steadyOps(c.row...)
		assert.Equal(t, c.steady, steady, name)
		assert.Equal(t, c.period, period, name)
	}
}

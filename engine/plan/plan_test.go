package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

type sketch struct{ ops []*Op }

func (s *sketch) upload() *Op {
	s.ops = append(s.ops, &Op{Out: kernel.U8})
	return s.ops[len(s.ops)-1]
}

func (s *sketch) op(name string, sh kernel.Shape, in ...*Op) *Op {
	op, site := &Op{Owner: name, Out: kernel.F32, Slack: 16384}, kernel.Site{Device: device.Info{MaxLanes: 1}, Out: kernel.F32}
	for _, from := range in {
		op.In, site.In = append(op.In, Edge{from, kernel.F32}), append(site.In, kernel.F32)
	}
	form := sh.Form(site)
	op.Form, s.ops = &form, append(s.ops, op)
	return op
}

// cut returns the stages, such as "a b | c", with the last op read by the host.
func (s *sketch) cut() string {
	s.ops[len(s.ops)-1].Exported = true
	var stages []string
	for _, stage := range Cut(s.ops, true) {
		var names []string
		for _, op := range stage.Ops {
			names = append(names, op.Owner)
		}
		stages = append(stages, strings.Join(names, " "))
	}
	return strings.Join(stages, " | ")
}

var (
	point  = shape.Map{}
	window = shape.Window{Step: 1, First: -1, Len: 2}
	filter = shape.FIR{Decimation: 1, Taps: []complex128{1, 1}, Tap: kernel.F32}
)

func row(shapes ...kernel.Shape) string {
	s := &sketch{}
	x := s.upload()
	for i, sh := range shapes {
		x = s.op(string(rune('a'+i)), sh, x)
	}
	return s.cut()
}

func TestRows(t *testing.T) {
	assert.Equal(t, "a b c", row(point, point, point))
	assert.Equal(t, "a b c d", row(point, window, filter, point))
	assert.Equal(t, "a | b c", row(filter, point, filter), "a stage has one tiled op")
	assert.Equal(t, "a | b", row(filter, window), "only pointwise ops follow a tiled op")
	assert.Equal(t, "a | b | c", row(point, shape.FFT{Size: 8}, point), "a library reads and writes memory")
	assert.Equal(t, "a | b c d", row(window, window, window, window), "windows of windows multiply the work")
	assert.Equal(t, "a | b", row(shape.Reduce{Rows: 100_000, Width: 1}, point), "too much input would wait")
}

func TestADiamondIsOneStage(t *testing.T) {
	s := &sketch{}
	fork := s.op("fork", point, s.upload())
	s.op("join", point, s.op("left", filter, fork), s.op("right", point, fork))
	assert.Equal(t, "fork left right join", s.cut())
}

func TestAStreamWithReadersInTwoPlacesIsStored(t *testing.T) {
	s := &sketch{}
	fork := s.op("fork", point, s.upload())
	s.op("left", point, fork).Exported = true
	s.op("right", point, fork)
	assert.Equal(t, "fork | left | right", s.cut())
}

func TestATiledOpStoresItsOwnWays(t *testing.T) {
	split := func() (s *sketch, bank, last *Op) {
		s = &sketch{}
		bank = s.op("bank", shape.Channels{Size: 2, Stride: 2, Taps: []complex128{1}, Chosen: []int64{0, 1}}, s.upload())
		s.op("first", shape.Deinterleave{Index: 0, Ways: 2, Run: 1}, bank).Exported = true
		return s, bank, s.op("second", shape.Deinterleave{Index: 1, Ways: 2, Run: 1}, bank)
	}
	s, _, second := split()
	s.op("after", point, second)
	assert.Equal(t, "bank | after", s.cut())

	s, bank, second := split()
	second.Exported = true
	s.op("whole", point, bank)
	assert.Equal(t, "bank | first | second | whole", s.cut(), "another reader needs the stream itself")
}

func TestAStreamReadAsAnotherTypeIsStored(t *testing.T) {
	s := &sketch{}
	s.op("b", point, s.op("a", point, s.upload())).In[0].Type = kernel.I32
	assert.Equal(t, "a | b", s.cut())
}

func TestBetweenTwoTiledOpsTheNarrowestStreamIsStored(t *testing.T) {
	s := &sketch{}
	first := s.op("first", filter, s.upload())
	first.Out = kernel.CF32
	narrow := s.op("narrow", point, first)
	narrow.In[0].Type = kernel.CF32
	s.op("second", filter, s.op("after", point, narrow))
	assert.Equal(t, "first narrow | after second", s.cut())
}

package island

import (
	"cmp"
	"math/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
)

func TestATagQueueOrdersByOffsetAndThenByArrival(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	var queue tagQueue
	var expected []family.Tag
	for batch := int64(0); batch < 500; batch++ {
		for runs := random.Intn(5); runs > 0; runs-- {
			for offset := 10*batch + random.Int63n(20); random.Intn(8) > 0; offset += random.Int63n(3) {
				tag := family.Tag{Offset: offset, Value: random.Int63()}
				queue.add(&tag, 1)
				expected = append(expected, tag)
			}
		}
		slices.SortStableFunc(expected, func(a, b family.Tag) int { return cmp.Compare(a.Offset, b.Offset) })
		end, due := 10*(batch+1), []family.Tag{}
		for ; len(expected) > 0 && expected[0].Offset < end; expected = expected[1:] {
			due = append(due, expected[0])
		}
		require.Equal(t, due, append([]family.Tag{}, queue.before(end)...))
		if batch%2 == 0 {
			queue.drop(len(due))
		} else {
			require.Len(t, queue.take(end), len(due))
		}
	}
}

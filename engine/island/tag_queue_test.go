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
	var expected []linkedTag
	for batch := int64(0); batch < 500; batch++ {
		for runs := random.Intn(5); runs > 0; runs-- {
			for offset := 10*batch + random.Int63n(20); random.Intn(8) > 0; offset += random.Int63n(3) {
				tag := linkedTag{offset, &family.Label{Value: random.Int63()}}
				queue.add(tag)
				expected = append(expected, tag)
			}
		}
		slices.SortStableFunc(expected, func(a, b linkedTag) int { return cmp.Compare(a.offset, b.offset) })
		end, due := 10*(batch+1), []linkedTag{}
		for ; len(expected) > 0 && expected[0].offset < end; expected = expected[1:] {
			due = append(due, expected[0])
		}
		require.Equal(t, due, append([]linkedTag{}, queue.before(end)...))
		queue.drop(len(due))
	}
}

package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAWindowFollowsItsReadersRate(t *testing.T) {
	now := time.Now()
	w := window{floor: 100, share: 4, since: now}
	var taken int64
	take := func(items int64, after time.Duration) int64 {
		now, taken = now.Add(after), taken+items
		w.observe(now, taken)
		return w.size
	}
	assert.EqualValues(t, 100, take(0, time.Millisecond))
	assert.EqualValues(t, 2000, take(8000, time.Millisecond), "it grows before a horizon has passed")
	assert.EqualValues(t, 10_000, take(32_000, 18*time.Millisecond))
	assert.EqualValues(t, 200, take(40_000, time.Second), "a burst after a long wait counts at its mean rate")
	assert.EqualValues(t, 100, take(10, time.Second))
}

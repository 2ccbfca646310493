package island

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAWindowFollowsTheRateThatItsReadersKeepUp(t *testing.T) {
	w := newWindow(100, 50_000, 4)
	now, taken := w.since, int64(0)
	take := func(items int64, after time.Duration) int64 {
		now, taken = now.Add(after), taken+items
		w.observe(now, taken, mostCaution)
		return w.size
	}
	assert.EqualValues(t, 100, take(3000, time.Millisecond), "that may only have filled the buffers downstream")
	assert.EqualValues(t, 1000, take(29_000, time.Millisecond), "it grows before an interval has passed")
	take(1_000_000, 8*time.Millisecond)
	assert.EqualValues(t, 10_000, take(20_000, 10*time.Millisecond))
	assert.EqualValues(t, 10_000, take(0, 30*time.Millisecond), "a long batch is no fall of the rate")
	assert.EqualValues(t, 10_000, take(800_000, 10*time.Millisecond), "one burst is no rise")
	assert.EqualValues(t, 200, take(40_000, time.Second), "a burst after a long wait counts at its mean rate")
	assert.EqualValues(t, 100, take(10, time.Second))
	take(1_000_000, 10*time.Millisecond)
	assert.EqualValues(t, 50_000, take(1_000_000, 10*time.Millisecond), "the buffer bounds it")
}

// An island is calm while it waits for its device, before any sink has shown its pace.
func TestACalmChainBeforeAStalledSinkHoldsNoMoreThanStocks(t *testing.T) {
	const stock, links = 8192, 6
	taken := int64(2 * stock)
	for behind := range int64(links) {
		w := newWindow(stock/8, 1<<20, links+1)
		w.stock, w.downstream = stock, (behind+2)*stock
		w.observe(w.since, taken, 1)
		taken = w.limit(1)

		w.observe(w.since, 100*stock, 1)
		assert.EqualValues(t, 50*stock, w.size, "once items have gone through, it grows")
	}
	assert.EqualValues(t, (links+2)*stock, taken)
}

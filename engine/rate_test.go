package engine

import (
	"math"
	"math/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
)

func TestARatioNeedsWholeGroupsAndNoMore(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 10_000 {
		in, out := 1+random.Int63n(1<<random.Intn(25)), 1+random.Int63n(1<<random.Intn(25))
		rate, groups := family.Ratio(in, out), random.Int63n(1<<random.Intn(38))
		require.Equal(t, groups*in, rate.Required(0, groups*out))
		require.Equal(t, (groups+1)*in, rate.Required(0, groups*out+1+random.Int63n(out)))
		require.Equal(t, in, rate.Granule())
	}
}

func TestAFractionKeepsItsRate(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 10_000 {
		rate := math.Exp2(60*random.Float64() - 30)
		in, out := family.Fraction(rate)
		require.InEpsilon(t, rate, float64(out)/float64(in), 1e-9)
	}
}

// At a billion items a second, 2⁵² of them take seven weeks.
func TestEveryRateHoldsForWeeks(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	eachTwin(func(twin family.Twin) {
		b := example{twin.Name(), anyArguments(twin)}.on(t, nil)
		require.NoError(t, b.Wire(len(b.Recipe().Inputs.Ports), len(b.Recipe().Outputs.Ports)))
		r := b.Recipe()
		for bits := range 53 {
			ticks := (int64(1)<<bits - random.Int63n(1<<bits)/2) / r.Rate.Granule()
			later := ticks + 1 + random.Int63n(1<<random.Intn(20))
			for port := range r.Inputs.Ports {
				needs := r.Rate.Required(port, ticks)
				assert.True(t, 0 <= needs && needs <= r.Rate.Required(port, later), "%s at %d", twin.Name(), ticks)
				if r.Rate.Fixed && ticks > 1<<40 {
					assert.InEpsilon(t, float64(r.Rate.In)/float64(r.Rate.Out), float64(needs)/float64(ticks), 1e-6, twin.Name())
				}
			}
			for port := range r.Outputs.Ports {
				items := r.Rate.Produced(port, ticks)
				assert.True(t, 0 <= items && items <= r.Rate.Produced(port, later), "%s at %d", twin.Name(), ticks)
			}
		}
	})
}

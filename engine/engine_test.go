package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
	"gocuda/engine/island"
	"gocuda/engine/report"
)

var number = family.Number

func convolve(x []float32, taps []float64, decimation int) []float32 {
	y := make([]float32, len(x)/decimation)
	for n := range y {
		sum := 0.0
		for k := 0; k < len(taps) && k <= n*decimation; k++ {
			sum += taps[k] * float64(x[n*decimation-k])
		}
		y[n] = float32(sum)
	}
	return y
}

func (r *rig) taps(count int) (taps []float64) {
	for _, tap := range r.noise(count) {
		taps = append(taps, float64(tap)/float64(count))
	}
	return taps
}

func (r *rig) filter(decimation int, taps []float64, x *wire) *part {
	return r.add("fir_filter_fff", family.Values{"decimation": number(float64(decimation)), "taps": list(taps...)}, x)
}

func assertClose(t *testing.T, want, got []float32) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		if diff := want[i] - got[i]; !(diff < 1e-5 && diff > -1e-5) {
			require.Failf(t, "samples differ", "item %d is %v, not %v", i, got[i], want[i])
		}
	}
}

func everyWay(t *testing.T, test func(*rig)) {
	for _, debug := range []string{"", "nofuse", "wide"} {
		t.Run(debug, func(t *testing.T) { test(newRig(t, debug)) })
	}
}

func TestAGainChangedInFrontOfAFilterBelongsToItsItems(t *testing.T) {
	everyWay(t, func(r *rig) {
		x, taps := r.noise(200_000), r.taps(101)
		source := r.source(x)
		gain := r.add("multiply_const_ff", family.Values{"k": number(1)}, source)
		filter := r.filter(3, taps, r.add("add_const_ff", family.Values{"k": number(0.5)}, gain.out()).out())
		r.start()

		scaled, k := make([]float32, 0, len(x)), float32(1)
		source.written = 0
		r.drain()
		stats := counted(func() {
			// Some stretches are shorter than the filter, so that it reads across many changes at once.
			for len(scaled) < len(x) {
				source.written = min(source.written+int64(1+r.random.Intn(1<<r.random.Intn(13))), int64(len(x)))
				r.drain()
				for _, sample := range x[len(scaled):source.written] {
					scaled = append(scaled, sample*k+0.5)
				}
				k = r.random.Float32()
				require.NoError(r, gain.Set(family.Values{"k": number(float64(k))}))
			}
		})
		assertClose(r.T, convolve(scaled, taps, 3), filter.out().floats())
		assert.Equal(r, report.Stats{BytesUp: 4 * 200_000, BytesDown: 4 * (200_000 / 3), Launches: stats.Launches, DeviceBytes: stats.DeviceBytes}, stats)
	})
}

func TestLongerTapsStartOnTrueHistory(t *testing.T) {
	everyWay(t, func(r *rig) {
		x, short, long := r.noise(101_000), r.taps(31), r.taps(12_000)
		source := r.source(x)
		filter := r.filter(10, short, source)
		r.start()
		source.written = 100_000
		r.drain()
		require.NoError(r, filter.Set(family.Values{"taps": list(long...)}))
		source.written = 101_000
		r.drain()
		assertClose(r.T, append(convolve(x, short, 10)[:10_000], convolve(x, long, 10)[10_000:]...), filter.out().floats())
	})
}

func TestSiblingsShareAnUpload(t *testing.T) {
	run := func(stations int) report.Stats {
		r := newRig(t, "")
		x := r.noise(100_000)
		source := r.source(x)
		var taps [][]float64
		for i := range stations {
			taps = append(taps, r.taps(20+i))
			r.filter(4, taps[i], source)
		}
		r.start()
		stats := counted(func() {
			for source.written = 0; source.written <= 100_000; source.written += 4 {
				if source.written%2000 == 0 {
					r.drain()
				}
			}
		})
		for i, p := range r.parts {
			assertClose(t, convolve(x, taps[i], 4), p.out().floats())
		}
		return stats
	}
	one, eight := run(1), run(8)
	assert.Equal(t, one.BytesUp, eight.BytesUp)
	assert.Equal(t, 8*one.BytesDown, eight.BytesDown)
}

func TestOnlyATagMakesALink(t *testing.T) {
	for alias, stages := range map[string]int{"kept": 1, "withheld": 2} {
		r := newRig(t, "")
		x := r.noise(10_000)
		first := r.add("multiply_const_ff", family.Values{"k": number(2)}, r.source(x))
		second := r.add("multiply_const_ff", family.Values{"k": number(0.5)}, first.out())
		if alias == "withheld" {
			first.out().alias = ""
		}
		r.start()
		stats := counted(r.drain)
		assert.Equal(t, x, second.out().floats())
		assert.EqualValues(t, stages*4*len(x), stats.BytesUp)
		assert.EqualValues(t, stages*4*len(x), stats.BytesDown)
		assert.Equal(t, stages, strings.Count(report.Explain(first.ID(), second.ID()), "stage"))
	}
}

func TestARecurrenceKeepsItsStateForTheNextRun(t *testing.T) {
	everyWay(t, func(r *rig) {
		x := r.noise(60_000)
		var want, got []float32
		y := 0.0
		for _, sample := range x {
			y = 0.01*float64(sample) + 0.9999*y
			want = append(want, float32(y))
		}
		b, err := New("iir_filter_ffd", "", family.Values{"fftaps": list(0.01), "fbtaps": list(1, 0.9999)})
		require.NoError(r, err)
		r.largest = 30_000
		for _, half := range [][]float32{x[:30_001], x[30_001:]} {
			r.parts = nil
			p := r.place(b, r.source(half))
			r.start()
			r.drain()
			p.Stop()
			got = append(got, p.out().floats()...)
		}
		assertClose(r.T, want, got)
	})
}

func TestAWriterStopsAtItsWindow(t *testing.T) {
	r := newRig(t, "")
	first := r.add("multiply_const_ff", family.Values{"k": number(2)}, r.source(r.noise(1_000_000)))
	r.add("add_const_ff", family.Values{"k": number(1)}, first.out())
	r.start()
	for r.step(first) {
	}
	assert.EqualValues(t, (64<<10)/4, first.out().written)
}

func TestBadArgumentsNameTheBlockTheParameterAndTheValue(t *testing.T) {
	for message, arguments := range map[string]family.Values{
		"decimation must be at least 1, got 0":           {"decimation": number(0), "taps": list(1)},
		"decimation must be a whole number, got 1.5":     {"decimation": number(1.5), "taps": list(1)},
		"the length of taps must be at least 1, got 0":   {"decimation": number(1), "taps": list()},
		"taps must be a list, got one number":            {"decimation": number(1), "taps": number(1)},
		"taps[0] must be real, got (0+1j)":               {"decimation": number(1), "taps": family.List(1i)},
		"taps is missing":                                {"decimation": number(1)},
		"decimation must be one number, got a list of 2": {"decimation": list(1, 2), "taps": list(1)},
	} {
		_, err := New("fir_filter_ccf", "", arguments)
		assert.EqualError(t, err, "gocuda.fir_filter_ccf: "+message)
		assert.ErrorAs(t, err, new(family.BadArgument))
	}
}

func TestUntypedBlocksFindTheirTypePastManyDiamonds(t *testing.T) {
	r := newRig(t, "")
	x, pair := r.noise(1000), family.Values{"itemsize": number(4), "nstreams": number(2)}
	w := r.source(x)
	for range 40 {
		w = r.add("streams_to_stream", pair, r.add("stream_to_streams", pair, w).outputs...).out()
	}
	r.start()
	r.drain()
	assert.Equal(t, x, w.floats())
}

func TestASourceFinishesWithItsOnlyReader(t *testing.T) {
	r := newRig(t, "")
	size := family.Values{"sizeof_stream_item": family.Number(4)}
	alone, shared := r.add("null_source", size), r.add("null_source", size)
	shared.out().host = true
	reader := r.add("add_const_ff", family.Values{"k": family.Number(1)}, shared.out())
	r.start()
	for p, wanted := range map[*part]island.Status{alone: island.Finished, shared: island.Ready, reader: island.Ready} {
		c := &island.Call{Inputs: make([]island.Input, len(p.inputs)), Outputs: []island.Output{{Done: true}}, Space: 1, Multiple: 1}
		require.Equal(t, wanted, p.Forecast(c), p.alias)
	}
}

package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/backend"
	"gocuda/engine/family"
	"gocuda/engine/profile"
	"gocuda/engine/report"
)

func withProfile(t *testing.T, devices map[string]profile.Costs) {
	stored := backend.Profile
	backend.Profile = func() profile.Profile { return profile.Profile{Devices: devices} }
	t.Cleanup(func() { backend.Profile = stored })
}

// placed runs a row of blocks that auto has given a second CPU, but for one that may have named it, and explains them.
func placed(t *testing.T, named int, names ...string) string {
	r := newRig(t, "")
	in := r.source(r.noise(1000))
	for i, name := range names {
		arguments := map[string]family.Values{"fir_filter_fff": {"decimation": number(1), "taps": list(1, 2, 3)}, "skiphead": {"itemsize": number(4), "nitems_to_skip": number(1e5)}}[name]
		b, err := New(name, "cpu:1", arguments)
		require.NoError(t, err)
		b.core.Movable = i != named
		in = r.place(b, in).out()
	}
	r.start()
	r.drain()
	if names[0] != "skiphead" {
		require.Len(t, in.floats(), 1000)
	}
	return report.Explain(r.parts[0].ID())
}

func TestOnlyALittleCheapWorkStaysOnTheCPU(t *testing.T) {
	withProfile(t, nil)
	const cheap, none = "abs_ff", -1
	assert.Regexp(t, `on cpu \(.*\n  placed   on the CPU, because .* by the defaults, .* on cpu:1\n`, placed(t, none, cheap))
	assert.Contains(t, placed(t, none, cheap, cheap), "on cpu (")
	for why, text := range map[string]string{
		"many steps":     placed(t, none, cheap, cheap, cheap, cheap, cheap, cheap),
		"a costly step":  placed(t, none, cheap, "fir_filter_fff"),
		"a late start":   placed(t, none, "skiphead", cheap, cheap, cheap, cheap, cheap),
		"a named device": placed(t, 1, cheap, cheap),
	} {
		assert.Contains(t, text, "on cpu:1 (", why)
		assert.NotContains(t, text, "placed", why)
	}
}

func TestTheProfileDecides(t *testing.T) {
	model := backend.CPU().Info().Model
	for seconds, wanted := range map[float64]string{1e-6: "on cpu:1 (", 1e-3: "by the profile, a batch takes 207 µs here and 1002 µs"} {
		withProfile(t, map[string]profile.Costs{
			"cpu":   {Model: model, TripSeconds: 10e-6, CopyRate: 1e9, StepRate: 1e9},
			"cpu:1": {Model: model, TripSeconds: seconds, CopyRate: 1e11, StepRate: 1e11},
		})
		assert.Contains(t, placed(t, -1, "abs_ff"), wanted)
	}
}

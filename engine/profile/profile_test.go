package profile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device"
)

// Users keep files like this one, so every release that has this Version must read it.
const kept = `{"version": 1, "later": true, "devices": {
	"cpu": {"model": "Chip", "trip_seconds": 1e-6, "copy_bytes_per_second": 2e9, "step_bytes_per_second": 4e9, "fir_transform_cost": 90},
	"cuda:0": {"model": "Card", "trip_seconds": 2e-5, "copy_bytes_per_second": 3e10, "step_bytes_per_second": 1e12, "fir_transform_cost": 200}}}`

var chip = device.Info{Name: "cpu", Model: "Chip"}

func read(t *testing.T, text string) (Profile, error) {
	path := filepath.Join(t.TempDir(), "profile.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Read(path, chip)
}

func TestEachDeviceHasItsOwnCostsOrTheDefaults(t *testing.T) {
	p, err := read(t, kept)
	require.NoError(t, err)
	card := Costs{"Card", 2e-5, 3e10, 1e12, 200}
	for info, wanted := range map[device.Info]Costs{
		chip:                              {"Chip", 1e-6, 2e9, 4e9, 90},
		{Name: "cuda:0", Model: "Card"}:   card,
		{Name: "cuda:0.1", Model: "Card"}: card,
		{Name: "cuda:1", Model: "Card"}:   defaultGPU,
	} {
		costs, err := p.Of(info)
		require.NoError(t, err)
		assert.Equal(t, wanted, costs)
	}
	costs, err := p.Of(device.Info{Name: "cuda:0", Model: "Newer"})
	assert.ErrorContains(t, err, `cuda:0 was "Card"`)
	assert.Equal(t, defaultGPU, costs)
}

func TestABadFileGivesAReasonAndNoCosts(t *testing.T) {
	for text, why := range map[string]string{
		"":                              "damaged",
		kept[:100]:                      "damaged",
		"[]":                            "damaged",
		"{}":                            "version is 0",
		`{"version": 2, "devices": []}`: "version is 2",
		strings.Replace(kept, "Chip", "Other", 1): `cpu was "Other"`,
		strings.Replace(kept, "3e10", "0", 1):     "a figure of cuda:0",
		strings.Replace(kept, "200", "1e18", 1):   "damaged",
	} {
		p, err := read(t, text)
		assert.ErrorContains(t, err, why, text)
		assert.Zero(t, p)
	}
}

func TestWhatIsNoSmallFileIsNotWaitedForOrReadWhole(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "profile.json")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	for _, path := range []string{pipe, "/dev/zero"} {
		_, err := Read(path, chip)
		assert.ErrorContains(t, err, "damaged", path)
	}
}

func FuzzProfile(f *testing.F) {
	f.Add([]byte(kept))
	f.Add([]byte(`{"version": 1, "devices": {"cpu": null, "": {"trip_seconds": 1e308}}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var p Profile
		if p.parse(text, chip) != nil {
			return
		}
		for name, stored := range p.Devices {
			costs, _ := p.Of(device.Info{Name: name, Model: stored.Model})
			require.Positive(t, costs.Seconds(0, 1), name)
			require.True(t, 0 <= costs.TransformCost && costs.TransformCost <= maxTransformCost, name)
		}
	})
}

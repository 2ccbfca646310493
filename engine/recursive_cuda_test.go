//go:build cuda

package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/cuda/nvrtc"
)

// withoutEnds leaves out what a few lanes do with the state at a job's ends, and the path for wild samples.
const withoutEnds = `
#define normal_value(s, row) AT(const In, s->job.state_in)[row]
#define hand_on(...) (void)0
#define filter_exactly(...) (void)0
STAGE_FOR(RESIDENT)`

func TestTheUsualRecursiveFiltersNeedNoFloat64ForEachSample(t *testing.T) {
	compiler, err := nvrtc.Load(nvrtc.Newest, nvrtc.AnyCard)
	require.NoError(t, err)
	// A card that is newer than the compiler gets PTX.
	const futureCard = 9990
	ptx := func(t *testing.T, e example) string {
		sources := gpuSources(t, e)
		require.NotEmpty(t, sources)
		var all []byte
		for _, source := range sources {
			text, err := compiler.Compile(strings.Replace(source, "\nSTAGE_FOR(RESIDENT)", withoutEnds, 1), futureCard)
			require.NoError(t, err)
			all = append(all, text...)
		}
		return string(all)
	}
	for name, e := range usualRecursive {
		t.Run(name, func(t *testing.T) {
			text := ptx(t, e)
			assert.True(t, strings.Contains(text, "fma.rn.f32"))
			assert.Zero(t, strings.Count(text, ".f64"))
		})
	}
	assert.True(t, strings.Contains(ptx(t, delicateRecursive["unstable"]), "fma.rn.f64"))
}

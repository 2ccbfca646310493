package dl

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACopyHasVariablesOfItsOwn(t *testing.T) {
	original, err := Open("libm.so.6")
	require.NoError(t, err)
	copied, err := original.Copy("signgam", filepath.Join(t.TempDir(), "libm.so.6"))
	require.NoError(t, err)
	*(*int32)(original.Symbol("signgam")), *(*int32)(copied.Symbol("signgam")) = 1, -1
	assert.EqualValues(t, 1, *(*int32)(original.Symbol("signgam")))
}

package device

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func compiles(t *testing.T, key string) bool {
	binary, compiled, err := Cached(key, func() ([]byte, error) { return []byte("binary of " + key), nil })
	require.NoError(t, err)
	require.Equal(t, "binary of "+key, string(binary))
	return compiled
}

func freshCache(t *testing.T) string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir, err := CacheDir()
	require.NoError(t, err)
	return dir
}

func TestEachKeyCompilesOnce(t *testing.T) {
	freshCache(t)
	assert.Equal(t, []bool{true, true, false}, []bool{compiles(t, "a"), compiles(t, "b"), compiles(t, "a")})
}

func TestADamagedFileIsReplaced(t *testing.T) {
	dir := freshCache(t)
	compiles(t, "a")
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.Len(t, paths, 1)
	require.NoError(t, os.Truncate(paths[0], 40))
	assert.Equal(t, []bool{true, false}, []bool{compiles(t, "a"), compiles(t, "a")})
}

func TestAFolderThatOthersCanWriteIsNotUsed(t *testing.T) {
	dir := freshCache(t)
	compiles(t, "a")
	require.NoError(t, os.Chmod(dir, 0o777))
	assert.True(t, compiles(t, "a"))
}

func TestTrimKeepsTheNewest(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"new", "middle", "old"} {
		path, made := filepath.Join(dir, name), time.Now().Add(-time.Duration(age)*time.Hour)
		require.NoError(t, os.WriteFile(path, make([]byte, 10), 0o600))
		require.NoError(t, os.Chtimes(path, made, made))
	}
	trim(dir, 25)
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	assert.Equal(t, []string{filepath.Join(dir, "middle"), filepath.Join(dir, "new")}, paths)
}

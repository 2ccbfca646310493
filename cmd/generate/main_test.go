package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
)

func TestCommittedFilesAreCurrent(t *testing.T) {
	require.NoError(t, run("../..", family.Families(), true))
}

func TestEveryFileSaysThatItIsGenerated(t *testing.T) {
	files, err := generate(family.Families())
	require.NoError(t, err)
	for path, text := range files {
		first, _, _ := strings.Cut(text, "\n")
		assert.Contains(t, first, notice, path)
	}
}

func TestCheckNamesEachFaultAndWritesNothing(t *testing.T) {
	root, families := t.TempDir(), family.Families()
	in := func(path string) string { return filepath.Join(root, path) }
	require.NoError(t, os.MkdirAll(in("engine/blocks"), 0o755))
	require.NoError(t, run(root, families, false))

	require.NoError(t, os.Remove(in(referenceIndex)))
	for _, path := range []string{pythonFolder + "fft.py", "grc/gocuda_gone.block.yml", "grc/CMakeLists.txt"} {
		require.NoError(t, os.WriteFile(in(path), nil, 0o644))
	}
	require.EqualError(t, run(root, families, true), "run `go run ./cmd/generate`, because\n"+
		"  docs/blocks.md is missing\n"+
		"  python/gocuda/_generated/fft.py is stale\n"+
		"  grc/gocuda_gone.block.yml is left over")
	assert.NoFileExists(t, in(referenceIndex))
	assert.FileExists(t, in("grc/gocuda_gone.block.yml"))

	require.NoError(t, run(root, families, false))
	require.NoError(t, run(root, families, true))
	assert.FileExists(t, in("grc/CMakeLists.txt"))
}

func TestRefusesAnotherFolder(t *testing.T) {
	require.ErrorContains(t, run(t.TempDir(), family.Families(), false), "not in the repository's root")
}

package cpu

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// probe returns a compiler's verdict, from an empty cache.
func probe(t *testing.T, command string) (workaround, error) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return (&compiler{command: command}).workaround()
}

// wrapCompiler returns a compiler that is a shell script.
func wrapCompiler(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "cc")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}

func TestASoundCompilerNeedsNoWorkaround(t *testing.T) {
	w, err := probe(t, wrapCompiler(t, `exec cc "$@" -fno-tree-vectorize -O1`))
	require.NoError(t, err)
	require.Equal(t, noWorkaround, w)
}

func TestADumpThatHidesTheBugTurnsVectorisingOff(t *testing.T) {
	w, err := probe(t, "cc")
	require.NoError(t, err)
	if w == noWorkaround {
		t.Skip("cc does not have the bug")
	}
	require.Equal(t, checkDump, w)
	w, err = probe(t, wrapCompiler(t, `cc "$@" || exit
		for arg; do case $arg in -fdump-tree-vect=*) echo another format >"${arg#*=}";; esac; done`))
	require.NoError(t, err)
	require.Equal(t, scalarLoops, w)
}

func TestACompilerThatIsAlwaysWrongIsRefused(t *testing.T) {
	_, err := probe(t, wrapCompiler(t, `sed 's/> 0/< 0/' | cc "$@"`))
	require.ErrorContains(t, err, "miscompiles")
}

func TestTheVerdictOutlastsTheProcess(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cc := wrapCompiler(t, `echo >>"$0.calls"; exec cc "$@"`)
	calls := func() int {
		_, err := (&compiler{command: cc}).workaround()
		require.NoError(t, err)
		text, err := os.ReadFile(cc + ".calls")
		require.NoError(t, err)
		return strings.Count(string(text), "\n")
	}
	cold := calls()
	require.Equal(t, cold, calls())
}

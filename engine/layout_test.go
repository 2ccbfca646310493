package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/env"
	"gocuda/engine/family"
)

func FuzzSettings(f *testing.F) {
	for _, setting := range []string{"", "0", "65536", "-1", "4M", "99999999999999999999", "plan, wide", ",,nofuse\tloud"} {
		f.Add(setting)
	}
	f.Fuzz(func(t *testing.T, setting string) {
		setting, _, _ = strings.Cut(setting, "\x00")
		t.Setenv("GOCUDA_INPUT_BUFFER", setting)
		if bytes, err := inputBufferBytes(); err == nil {
			require.True(t, 0 <= bytes && bytes <= 1<<28, bytes)
		} else {
			require.ErrorAs(t, err, new(family.BadArgument))
			require.ErrorContains(t, err, "GOCUDA_INPUT_BUFFER")
		}
		// A word counts whatever stands beside it.
		t.Setenv("GOCUDA_DEBUG", setting+",sync")
		flags := env.ReadDebug()
		require.True(t, flags.Sync && (!flags.Wide || strings.Contains(setting, "wide")), flags)
	})
}

package blocks

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var kernelMarker = regexp.MustCompile(`(?m)^// kernel: (\w+)`)

func read(t *testing.T, pattern string) map[string]string {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

func TestEveryKernelHasOneNameAndIsUsedByTheGoFileBesideIt(t *testing.T) {
	sources, seen := read(t, "*/*.go"), map[string]string{}
	for path, text := range read(t, "*/*.cu") {
		stem := strings.TrimSuffix(path, ".cu")
		source, found := sources[stem+".go"]
		require.True(t, found, "%s has no .go file beside it", path)
		if !strings.HasPrefix(text, "// kernel: ") {
			text = "// kernel: " + filepath.Base(stem) + "\n" + text
		}
		for _, match := range kernelMarker.FindAllStringSubmatch(text, -1) {
			name := match[1]
			key := filepath.Join(filepath.Dir(path), name)
			assert.Empty(t, seen[key], "%s defines the kernel %s again", path, name)
			seen[key] = path
			assert.True(t, strings.Contains(source, `"`+name+`"`), "%s.go does not use the kernel %s", stem, name)
		}
	}
}

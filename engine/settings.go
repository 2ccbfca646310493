package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"gocuda/engine/block"
	"gocuda/engine/env"
)

const (
	// outputBufferBytes is the size of a twin's output buffer. A ghost buffer's pages are never touched.
	outputBufferBytes = 4 << 20
	// defaultInputBuffer is the size to which a stock block's buffer is enlarged when a twin reads it.
	defaultInputBuffer = "4194304"
)

// inputBufferBytes returns the setting GOCUDA_INPUT_BUFFER.
func inputBufferBytes() (int64, error) {
	setting := env.Get("GOCUDA_INPUT_BUFFER", defaultInputBuffer)
	bytes, err := strconv.ParseInt(setting, 10, 64)
	if err != nil || bytes < 0 || bytes > 1<<28 {
		return 0, errors.WithStack(block.BadArgument(
			fmt.Sprintf("GOCUDA_INPUT_BUFFER must be a number of bytes from 0 to %d, got %q", 1<<28, setting)))
	}
	return bytes, nil
}

// debugFlags are the words of GOCUDA_DEBUG.
type debugFlags struct{ plan, source, sync, nofuse, poison, wide, pretend bool }

func readDebugFlags() (d debugFlags) {
	flags := map[string]*bool{
		"plan": &d.plan, "source": &d.source, "sync": &d.sync, "nofuse": &d.nofuse, "poison": &d.poison, "wide": &d.wide,
		"pretend": &d.pretend,
	}
	for _, word := range strings.Fields(strings.ReplaceAll(env.Get("GOCUDA_DEBUG", ""), ",", " ")) {
		if flag, known := flags[word]; known {
			*flag = true
		} else {
			log(Warning, fmt.Sprintf("GOCUDA_DEBUG takes plan, source, sync, nofuse, poison, wide and pretend, not %q", word))
		}
	}
	return d
}

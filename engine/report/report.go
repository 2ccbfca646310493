// Package report holds all that the engine tells its user: log lines, faults, counters, and the plans that explain()
// shows. Other packages write here as they work, and the C interface reads. It imports none of them.
package report

import (
	"runtime/debug"
	"slices"
	"sync"

	"github.com/pkg/errors"
)

// Level is how much a log line matters.
type Level int

// The values of Level.
const (
	Info Level = iota
	Warning
	Error
)

// maxFaults bounds what Faults remembers.
const maxFaults = 1000

var reports struct {
	sync.Mutex
	logger func(Level, string)
	faults []string
	count  int
}

// SetLogger sets where log lines go; nil drops them. The logger must not call the engine.
func SetLogger(logger func(Level, string)) {
	reports.Lock()
	defer reports.Unlock()
	reports.logger = logger
}

// Log passes a line to the logger.
func Log(level Level, line string) {
	reports.Lock()
	defer reports.Unlock()
	if reports.logger != nil {
		reports.logger(level, line)
	}
}

// Fault logs and remembers an error that has ended a flowgraph.
func Fault(err error) {
	Log(Error, err.Error())
	reports.Lock()
	defer reports.Unlock()
	reports.faults = append(reports.faults[max(len(reports.faults)-maxFaults+1, 0):], err.Error())
	reports.count++
}

// Faults returns the faults so far, oldest first.
func Faults() []string {
	reports.Lock()
	defer reports.Unlock()
	return slices.Clone(reports.faults)
}

// FaultCount returns how many faults there have been, of which Faults remembers the last.
func FaultCount() int {
	reports.Lock()
	defer reports.Unlock()
	return reports.count
}

// Panicked returns a recovered panic as an error.
func Panicked(cause any) error {
	return errors.Errorf("a bug in gocuda: %v\n%s", cause, debug.Stack())
}

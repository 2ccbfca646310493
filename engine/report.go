package engine

import (
	"runtime/debug"
	"slices"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/run"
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

func log(level Level, line string) {
	reports.Lock()
	defer reports.Unlock()
	if reports.logger != nil {
		reports.logger(level, line)
	}
}

// Fault logs and remembers an error that has ended a flowgraph.
func Fault(err error) {
	log(Error, err.Error())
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

// Stats are the process's counters.
type Stats struct {
	BytesUp     int64 `json:"bytes_up"`
	BytesDown   int64 `json:"bytes_down"`
	BytesFound  int64 `json:"bytes_found"`
	Launches    int64 `json:"launches"`
	Compiles    int64 `json:"compiles"`
	LoopSteps   int64 `json:"loop_steps"`
	SerialSteps int64 `json:"serial_steps"`
	DeviceBytes int64 `json:"device_bytes"`
}

// ReadStats returns the counters now.
func ReadStats() Stats {
	c := &run.Counters
	return Stats{
		c.BytesUp.Load(), c.BytesDown.Load(), c.BytesFound.Load(),
		c.Launches.Load(), c.Compiles.Load(), c.LoopSteps.Load(), c.SerialSteps.Load(), c.DeviceBytes.Load(),
	}
}

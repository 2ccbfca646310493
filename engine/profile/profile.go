// Package profile measures what work costs on this machine's devices, and keeps that in a file. Measure times a few
// small stages; package backend reads the result to place islands. docs/settings.md has the format.
package profile

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/env"
)

// Version rises when a member of the file changes its meaning. Adding one leaves it alone.
const Version = 1

// Profile is the costs of one machine's devices, by name. The zero Profile has none.
type Profile struct {
	Version int              `json:"version"`
	Devices map[string]Costs `json:"devices"`
}

// Costs are what work takes on one device.
type Costs struct {
	// Model is the hardware that was measured. It is empty in the defaults.
	Model string `json:"model"`
	// TripSeconds is the time to upload, compute and download a tiny batch.
	TripSeconds float64 `json:"trip_seconds"`
	// CopyRate is the bytes a second of uploads and downloads, and StepRate those that a trivial kernel processes.
	CopyRate float64 `json:"copy_bytes_per_second"`
	StepRate float64 `json:"step_bytes_per_second"`
	// TransformCost is that of device.Info.
	TransformCost int64 `json:"fir_transform_cost"`
}

// The defaults are a modest processor, and a card on PCIe 3.
var (
	defaultCPU = Costs{TripSeconds: 2e-6, CopyRate: 10e9, StepRate: 8e9}
	defaultGPU = Costs{TripSeconds: 30e-6, CopyRate: 12e9, StepRate: 200e9}
)

// Seconds returns the time for one batch, from the bytes that it uploads and downloads, and those that its steps process.
func (c Costs) Seconds(copied, stepped float64) float64 {
	return c.TripSeconds + copied/c.CopyRate + stepped/c.StepRate
}

// Path returns where the profile is kept.
func Path() (string, error) {
	base := env.Get("XDG_CONFIG_HOME", filepath.Join(env.Get("HOME", ""), ".config"))
	if !filepath.IsAbs(base) {
		return "", errors.New("neither XDG_CONFIG_HOME nor HOME names a folder")
	}
	return filepath.Join(base, "gocuda", "profile.json"), nil
}

// Read returns the profile, which must have been made with this CPU. Without a file, or on an error, it is the zero Profile.
func Read(path string, cpu device.Info) (p Profile, err error) {
	text, err := readStart(path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if err == nil {
		err = p.parse(text, cpu)
	}
	if err != nil {
		return Profile{}, errors.WithStack(err)
	}
	return p, nil
}

// readStart returns a file's first MiB, far more than any profile has. It does not block if the path is a FIFO.
func readStart(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, 1<<20))
}

func (p *Profile) parse(text []byte, cpu device.Info) error {
	// The version is checked first, since a file of another version need not parse.
	err := json.Unmarshal(text, p)
	if p.Version != Version && (p.Version != 0 || err == nil) {
		return errors.Errorf("its version is %d, and this release reads %d", p.Version, Version)
	}
	if err != nil {
		return errors.WithMessage(err, "it is damaged")
	}
	for name, c := range p.Devices {
		if min(c.TripSeconds, c.CopyRate, c.StepRate, float64(c.TransformCost)) <= 0 || c.TransformCost > maxTransformCost {
			return errors.Errorf("it is damaged: a figure of %s is missing or out of range", name)
		}
	}
	if model := p.Devices[cpu.Name].Model; model != cpu.Model {
		return otherHardware(model, cpu)
	}
	return nil
}

func otherHardware(model string, d device.Info) error {
	return errors.Errorf("it was made where %s was %q, and here that is %q", d.Name, model, d.Model)
}

// Of returns a device's costs, or else the defaults. It is an error if the profile knows other hardware by that name.
func (p Profile) Of(d device.Info) (c Costs, err error) {
	card, _, _ := strings.Cut(d.Name, ".")
	c, known := p.Devices[card]
	if known && c.Model == d.Model {
		return c, nil
	}
	if known {
		err = otherHardware(c.Model, d)
	}
	if card == "cpu" {
		return defaultCPU, err
	}
	return defaultGPU, err
}

// Write stores the profile. Other processes see all of it or none.
func (p Profile) Write(path string) error {
	text, err := json.MarshalIndent(p, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = device.WriteAtomically(path, append(text, '\n'))
	}
	return errors.Wrapf(err, "cannot write %s", path)
}

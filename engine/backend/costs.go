package backend

import (
	"fmt"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/profile"
	"gocuda/engine/report"
)

// MakeProfile measures every device that opens, stores the results, and returns them with their path.
func MakeProfile() (p profile.Profile, path string, err error) {
	defer func() { err = errors.WithMessage(err, "gocuda") }()
	if path, err = profile.Path(); err != nil {
		return p, "", err
	}
	cpu := CPU()
	p = profile.Profile{Version: profile.Version, Devices: map[string]profile.Costs{}}
	if p.Devices[cpu.Info().Name], err = profile.Measure(cpu, cpu); err != nil {
		return p, "", err
	}
	for _, kind := range []string{"cuda", "opencl"} {
		for number := 0; ; number++ {
			d, err := openNumbered(kind, number)
			if err != nil {
				break
			}
			if costs, err := profile.Measure(d, cpu); err != nil {
				report.Log(report.Warning, fmt.Sprintf("cannot profile %s: %v", d.Info().Name, err))
			} else {
				p.Devices[d.Info().Name] = costs
			}
		}
	}
	return p, path, p.Write(path)
}

// Profile returns the stored one, which is read once in a process.
var Profile = sync.OnceValue(func() (p profile.Profile) {
	if path, err := profile.Path(); err == nil {
		p, err = profile.Read(path, CPU().Info())
		warnOfProfile(err)
	}
	return p
})

var profileWarning sync.Once

func warnOfProfile(err error) {
	if err != nil {
		profileWarning.Do(func() {
			path, _ := profile.Path()
			report.Log(report.Warning, fmt.Sprintf("using defaults in place of %s, because %v; run gocuda profile", path, err))
		})
	}
}

// Costs returns those of a device, from the profile or else the defaults.
func Costs(d device.Device) profile.Costs {
	costs, err := Profile().Of(d.Info())
	warnOfProfile(err)
	return costs
}

// Place returns the device that is done sooner with a batch, which copies so many bytes and streams so many through
// cheap steps. If that is the CPU and not d, it also says why.
func Place(d device.Device, copied, streamed float64) (_ device.Device, why string) {
	there := Costs(d)
	stay, trip := Costs(CPU()).Seconds(copied, streamed), there.Seconds(copied, streamed)
	if stay >= trip {
		return d, ""
	}
	by := "the profile"
	if there.Model == "" {
		by = "the defaults"
	}
	return CPU(), fmt.Sprintf("on the CPU, because it is cheap and between stock blocks: by %s, a batch takes %.0f µs here and %.0f µs on %s",
		by, 1e6*stay, 1e6*trip, d.Info().Name)
}

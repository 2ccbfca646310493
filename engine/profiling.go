package engine

import (
	"fmt"
	"sync"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/profile"
)

// MakeProfile measures every device that opens, stores the results, and returns them with their path.
func MakeProfile() (p profile.Profile, path string, err error) {
	defer func() { err = errors.WithMessage(err, "gocuda") }()
	if path, err = profile.Path(); err != nil {
		return p, "", err
	}
	host := hostDevice()
	p = profile.Profile{Version: profile.Version, Devices: map[string]profile.Costs{}}
	if p.Devices[host.Info().Name], err = profile.Measure(host, host); err != nil {
		return p, "", err
	}
	for _, kind := range []string{"cuda", "opencl"} {
		for number := 0; ; number++ {
			d, err := openNumbered(kind, number)
			if err != nil {
				break
			}
			if costs, err := profile.Measure(d, host); err != nil {
				log(Warning, fmt.Sprintf("cannot profile %s: %v", d.Info().Name, err))
			} else {
				p.Devices[d.Info().Name] = costs
			}
		}
	}
	return p, path, p.Write(path)
}

// storedProfile is read once in a process.
var storedProfile = sync.OnceValue(func() (p profile.Profile) {
	if path, err := profile.Path(); err == nil {
		p, err = profile.Read(path, hostDevice().Info())
		warnOfProfile(err)
	}
	return p
})

var profileWarning sync.Once

func warnOfProfile(err error) {
	if err != nil {
		profileWarning.Do(func() {
			path, _ := profile.Path()
			log(Warning, fmt.Sprintf("using defaults in place of %s, because %v; run gocuda profile", path, err))
		})
	}
}

func costsOf(d device.Device) profile.Costs {
	costs, err := storedProfile().Of(d.Info())
	warnOfProfile(err)
	return costs
}

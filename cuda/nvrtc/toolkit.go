package nvrtc

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pkg/errors"

	"gocuda/engine/device/dl"
	"gocuda/engine/env"
)

// The major versions of CUDA that can be used.
const (
	Oldest = 12
	Newest = 13
)

// firstDrivers are the first releases of NVIDIA's driver that run each major version.
var firstDrivers = map[int]int{12: 525, 13: 580}

// buildToolkit is the toolkit that the build found. The linker sets it.
var buildToolkit string

// Part is one of the toolkit's libraries.
type Part struct {
	// Title is its name in messages, and File that of its file, less the version.
	Title, File string
	// Lag is how far its major version is behind its toolkit's: CUDA 12 has libcufft.so.11.
	Lag int
}

// Open loads the newest version that suits a driver which runs this major version of CUDA.
func (p Part) Open(driver int) (*dl.Library, error) {
	if driver < Oldest {
		return nil, errors.Errorf("the NVIDIA driver is too old: it runs CUDA %d, and gocuda needs %d; update it to release %d or later",
			driver, Oldest, firstDrivers[Oldest])
	}
	var suitable []string
	for major := min(driver, Newest); major >= Oldest; major-- {
		suitable = append(suitable, p.places(major)...)
	}
	library, err := dl.Open(suitable...)
	if err == nil {
		return library, nil
	}
	for major := driver + 1; major <= Newest; major++ {
		if newer, err := dl.Open(p.places(major)...); err == nil {
			return nil, errors.Errorf("the NVIDIA driver is too old for %s: update it to release %d or later, or install the %s of CUDA %d",
				newer.Name, firstDrivers[major], p.Title, driver)
		}
	}
	return nil, errors.WithMessagef(err, "there is no %s for CUDA %d or earlier", p.Title, min(driver, Newest))
}

// places returns where to look for one toolkit's version, in order.
func (p Part) places(major int) (places []string) {
	file := fmt.Sprint(p.File, ".", major-p.Lag)
	within := func(roots ...string) {
		for _, root := range slices.DeleteFunc(roots, func(root string) bool { return root == "" }) {
			places = append(places, filepath.Join(root, "lib64", file), filepath.Join(root, "lib", file))
		}
	}
	within(env.Get("CUDA_HOME", ""))
	within(filepath.SplitList(env.Get("GOCUDA_TOOLKITS", ""))...)
	places = append(places, file)
	within(env.Get("CUDA_PATH", ""), env.Get("CONDA_PREFIX", ""), buildToolkit, "/usr/local/cuda", "/opt/cuda")
	return places
}

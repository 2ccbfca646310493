//go:build !cuda

package cuda

import (
	"github.com/pkg/errors"

	"gocuda/engine/device"
)

var errAbsent = errors.New("gocuda was built without CUDA's headers")

func Open(int) (device.Device, error) { return nil, errAbsent }

func Diagnose() []device.Finding {
	return []device.Finding{
		device.Found("CUDA build", "", errAbsent, "To use an NVIDIA GPU, install a CUDA 12 or 13 toolkit and run make again."),
	}
}

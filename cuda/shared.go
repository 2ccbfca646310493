//go:build cuda

package cuda

import (
	"gorgonia.org/cu"

	"gocuda/engine/device"
)

var _ device.Shared = (*gpu)(nil)

// AwaitOthers never names another library's stream, which may have been destroyed since.
func (g *gpu) AwaitOthers(anyStream bool) error {
	if anyStream {
		return g.do("waiting for the GPU", cu.Synchronize)
	}
	return g.do("waiting for the GPU's default stream", cu.NoStream.Synchronize)
}

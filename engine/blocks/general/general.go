// Package general declares the twins of gnuradio.blocks: arithmetic, type converters, and the blocks that switch, drop or
// regroup items. That module's file blocks are in package files, and its vco in package analog. It also has
// correlator, which stock lacks.
package general

import (
	"embed"

	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// classed returns a kernel that is compiled with the macros INTEGER and COMPLEX set for a type.
func classed(file string, t kernel.Type, args ...kernel.Arg) shape.Func {
	flag := map[bool]int{true: 1}
	class := kernel.Defines{"INTEGER": flag[t.Integer()], "COMPLEX": flag[t.Class == kernel.Complex]}
	return shape.Func{File: kernels.File(file), Args: args, Defines: class}
}

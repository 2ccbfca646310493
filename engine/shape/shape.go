// Package shape holds the loop patterns. A shape owns indexing, history and fusion, so that a block holds only
// its maths.
package shape

import (
	"embed"
	"fmt"
	"strings"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// NoHorizon is the Horizon of a filter at the start of a run, when it has forgotten nothing. Before index 0 it finds
// zeros, or the history of the run that this one continues.
const NoHorizon = -1 << 32

// Func is a block's kernel function, and the arguments that follow those that its shape passes.
type Func struct {
	File kernel.File
	Args []kernel.Arg
	// Defines are macros for the file, beside In and Out.
	Defines kernel.Defines
}

// Call returns the function that a file defines, with its arguments.
func Call(file kernel.File, args ...kernel.Arg) Func { return Func{File: file, Args: args} }

// call returns the C call of the function.
func (f Func) call(first ...string) string {
	for _, arg := range f.Args {
		first = append(first, arg.Expr)
	}
	return fmt.Sprintf("%s(%s)", f.File.Name, strings.Join(first, ", "))
}

func (f Func) fields() []kernel.Field { return fieldsOf(f.Args...) }

func fieldsOf(args ...kernel.Arg) (fields []kernel.Field) {
	for _, arg := range args {
		fields = append(fields, arg.Fields...)
	}
	return fields
}

// lanes returns the size of a group for so many pieces of work: whole warps, within the device's bound.
func lanes(d device.Info, pieces int64) int {
	warp := int64(max(d.Subgroup, 32))
	return min(d.MaxLanes, int(kernel.CeilDiv(pieces, warp)*warp))
}

func sameSpan(_ int, out kernel.Span) kernel.Span { return out }

// Each is the loop of a stage whose forms are all inline.
func Each(d device.Info) kernel.Form {
	loop := &kernel.Tiling{Lanes: 1, Tile: 1 << 14}
	if d.Wide {
		// Each lane takes a whole number of a tile's elements.
		loop.Lanes = lanes(d, 256)
		loop.Tile = int64(loop.Lanes * max(4, 256/loop.Lanes))
	}
	return kernel.Form{Files: []kernel.File{kernels.File("each")}, Tiling: loop}
}

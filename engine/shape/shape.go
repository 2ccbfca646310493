// Package shape holds the patterns of indexing: maps, windows, filters, transforms, scans and feedback loops. A shape
// handles indices, history and fusion, so that a block holds only its maths.
//
// A block fills one in and passes it to Builder.Apply. Its Form method implements kernel.Shape: it lays the shape out
// for a device, as an inline expression or as a tiled kernel from the .cu files here.
package shape

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"strings"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

//go:embed *.cu
var files embed.FS

var kernels = kernel.ReadFolder(files)

// NoHorizon is the Horizon of a filter that has discarded no input, as at the start of a run. Before index 0 it reads
// zeros, or the history of the run that this one continues.
const NoHorizon = -1 << 32

// widestVector is the most elements in a Vector of vector.cu.
const widestVector = 16

// Func is a block's kernel function. Its shape passes the first arguments, such as the samples, and Args follow.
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

// steady returns the call with the steady expressions of its arguments, if any has one.
func (f Func) steady(first ...string) kernel.Steady {
	var period int64
	for _, arg := range f.Args {
		first, period = append(first, cmp.Or(arg.Steady.Expr, arg.Expr)), kernel.GCD(period, arg.Steady.Period)
	}
	if period == 0 {
		return kernel.Steady{}
	}
	return kernel.Steady{Expr: Call(f.File).call(first...), Period: period}
}

// defines adds the function's macros to those of its shape.
func (f Func) defines(own kernel.Defines) kernel.Defines {
	maps.Copy(own, f.Defines)
	return own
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

// Each is the tiled form that the engine gives a stage whose ops are all inline.
func Each(d device.Info) kernel.Form {
	if !d.Wide {
		tiling := &kernel.Tiling{Lanes: 1, Tile: 1 << 14, Runs: true}
		return kernel.Form{Files: []kernel.File{kernels.File("runs"), kernels.File("each")}, Tiling: tiling}
	}
	// Each lane takes a whole number of a tile's elements.
	tiling := &kernel.Tiling{Lanes: lanes(d, 256)}
	tiling.Tile = int64(tiling.Lanes * max(4, 256/tiling.Lanes))
	return kernel.Form{Files: []kernel.File{kernels.File("each")}, Tiling: tiling}
}

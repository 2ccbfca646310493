package general

import (
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// classed returns the function of a file that tells by the macros INTEGER and COMPLEX what kind of number a type holds.
func classed(file string, t kernel.Type, args ...kernel.Arg) shape.Func {
	flag := map[bool]int{true: 1}
	class := kernel.Defines{"INTEGER": flag[t.Integer()], "COMPLEX": flag[t.Class == kernel.Complex]}
	return shape.Func{File: kernels.File(file), Args: args, Defines: class}
}

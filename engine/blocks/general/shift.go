package general

import (
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// noPort is the input of an output that gives nothing.
const noPort = -1

// shift is y[n] = x[n + by], in items, where x is one of the step's inputs.
func shift(port int, by, width int64) shape.Indexed {
	return shape.Indexed{
		Func: shape.Call(kernels.File("shift"),
			kernel.Scalar("port", kernel.I32, complex(float64(port), 0)), kernel.Integer("by", by*width)),
		Footprint: func(asked int, out kernel.Span) kernel.Span {
			if asked != port {
				return kernel.Span{}
			}
			return kernel.Span{Lo: out.Lo + by*width, Hi: out.Hi + by*width}
		},
		// One input may have been taken an item ahead of another.
		Retain: width,
	}
}

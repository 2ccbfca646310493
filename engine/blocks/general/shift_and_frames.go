package general

import (
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// noPort selects no input, for an output that produces nothing.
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
		// One input may have been consumed an item ahead of another.
		Retain: width,
	}
}

// Frames returns the step whose row k is the width input elements from origin + k·stride on. Rows may overlap.
func Frames(width, origin, stride int64) shape.Indexed {
	return shape.Indexed{
		Func: shape.Call(kernels.File("frames"), kernel.Const(width), kernel.Integer("origin", origin), kernel.Integer("stride", stride)),
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			rows := out.Rows(width)
			return kernel.Span{Lo: origin + rows.Lo*stride, Hi: origin + (rows.Hi-1)*stride + width}
		},
	}
}

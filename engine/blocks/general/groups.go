package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// groups describes a block that makes out items from every in items, starting at input item origin and output item at.
type groups struct{ in, out, origin, at, width int64 }

// newGroups sets such a block's rate. It moves each tag to the nearest output, as the scheduler does at a fixed rate.
func newGroups(b *family.Builder, in, out, width int64) groups {
	g := groups{in, out, b.Groups(in, out), b.Start.Ticks, width}
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		past := tag.Offset - g.origin
		return []family.Tag{tag.To(0, g.at+past/in*out+(past%in*out+in/2)/in)}
	})
	return g
}

// indexed returns the shape around a kernel that takes the width, at, origin, and then its own arguments.
func (g groups) indexed(file string, args ...kernel.Arg) shape.Indexed {
	first := []kernel.Arg{kernel.Const(g.width), kernel.Integer("at", g.at), kernel.Integer("origin", g.origin)}
	return shape.Indexed{
		Func: shape.Call(kernels.File(file), append(first, args...)...),
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			items := out.Rows(g.width)
			in := kernel.Span{Lo: items.Lo - g.at, Hi: items.Hi - g.at}.Rows(g.out).Times(g.in)
			return kernel.Span{Lo: g.origin + in.Lo, Hi: g.origin + in.Hi}.Times(g.width)
		},
	}
}

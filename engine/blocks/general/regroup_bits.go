package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var endianness = &family.Enum{Class: "gr.endianness_t", Members: []string{"GR_MSB_FIRST", "GR_LSB_FIRST"}}

// The members of endianness.
const msbFirst, lsbFirst = 0, 1

// word describes an item: how many of its low bits count, at most 32, and which end comes first.
type word struct{ bits, order int64 }

// regrouping reads its input as one string of bits, and cuts that into other words.
type regrouping struct {
	in, out word
	// Output n starts at bit n·out.bits + offset of the string.
	offset int64
}

// start returns the bit at which an output starts.
func (r regrouping) start(output int64) int64 { return output*r.out.bits + r.offset }

// required returns how many input items hold the bits of all outputs before the given one.
func (r regrouping) required(_ int, output int64) int64 {
	return kernel.CeilDiv(r.start(output), r.in.bits)
}

// nearest returns the output that starts closest to an item.
func (r regrouping) nearest(item int64) int64 {
	return (item*r.in.bits - r.offset + r.out.bits/2) / r.out.bits
}

// shape returns the step. arg passes each number, as a constant or as a launch argument.
func (r regrouping) shape(arg func(name string, value int64) kernel.Arg) shape.Indexed {
	cut := shape.Call(kernels.File("regroup_bits"),
		arg("in_bits", r.in.bits), arg("out_bits", r.out.bits), arg("offset", r.offset))
	cut.Defines = kernel.Defines{"IN_MSB_FIRST": lsbFirst - r.in.order, "OUT_MSB_FIRST": lsbFirst - r.out.order}
	return shape.Indexed{
		Func: cut, Reads: kernel.CeilDiv(r.in.bits, r.out.bits),
		Footprint: func(port int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: r.start(out.Lo) / r.in.bits, Hi: r.required(port, out.Hi)}
		},
	}
}

// regroup declares a block that regroups the bits of up to streams parallel streams. Its word sizes cannot change.
func regroup(b *family.Builder, in, out word, streams int) {
	r := regrouping{in: in, out: out}
	b.Rate = family.Varying(out.bits, in.bits, r.required)
	b.Rate.Fixed, b.Effort = true, 8
	step := r.shape(func(_ string, value int64) kernel.Arg { return kernel.Const(value) })
	b.Parallel(family.Item{Type: b.In, Width: 1}, 1, 1, streams, func(x family.Stream) family.Stream { return b.Apply(step, b.Out, x) })
}

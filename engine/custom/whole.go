package custom

import (
	"gocuda/engine/device"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// whole is a step that hands a batch of items to a user's code. Its elements only count them: the outputs are its parts.
type whole struct {
	inputs []variable
	label  string
	call   func(device.Queue, kernel.Batch) int
}

func (w whole) Form(kernel.Site) kernel.Form {
	reach := func(port int, items kernel.Span) kernel.Span { return items.Times(w.inputs[port].Width) }
	return kernel.Form{Footprint: reach, Call: w.call, Label: w.label}
}

// part is an output of a whole step, with so many elements in an item.
type part int64

func (p part) Form(kernel.Site) kernel.Form {
	return kernel.Form{Footprint: func(_ int, out kernel.Span) kernel.Span { return out.Rows(int64(p)) }, Part: int64(p)}
}

// buildWhole declares a block whose first step takes a multiple of some items at a time.
func (d *definition) buildWhole(b *family.Builder, multiple int64, step whole) {
	b.Rate = family.Ratio(multiple, multiple)
	step.inputs = d.inputs
	batch := b.Apply(step, kernel.U8, d.takeInputs(b)...)
	if len(d.outputs) == 0 {
		b.Keep(batch, 1)
		return
	}
	d.giveOutputs(b, func(_ int, v variable) family.Stream { return b.Apply(part(v.Width), v.Type, batch) })
}

// arrayBlock has its owner compute the first step.
func arrayBlock(d *definition) func(*family.Builder) {
	multiple := d.count("multiple", 1, maxMultiple)
	switch {
	case !d.on("cuda") && !d.on("cpu"):
		d.refuse(`Python cannot share the memory of %s; pass device="cpu"`, d.device.Info().Name)
	case len(d.inputs)+len(d.outputs) == 0:
		d.refuse("it needs an input or an output")
	case len(d.params)+len(d.state) > 0:
		d.refuse("it has no params or state")
	}
	// Only TimeKernels makes this call.
	step := whole{label: "Python", call: func(device.Queue, kernel.Batch) int { return 0 }}
	return func(b *family.Builder) {
		b.External = true
		d.buildWhole(b, multiple, step)
	}
}

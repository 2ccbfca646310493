package shape

import (
	"fmt"

	"gocuda/engine/kernel"
)

// Same is y[n] = x[n], for blocks that only regroup elements into other items.
type Same struct{}

func (Same) Form(kernel.Site) kernel.Form {
	return kernel.Form{Footprint: sameSpan, Inline: &kernel.Inline{Expr: "X0(n)", Reads: 1, Pointwise: true}}
}

// Shift is y[n] = x[n + By].
type Shift struct{ By int64 }

func (s Shift) Form(kernel.Site) kernel.Form {
	return kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span { return kernel.Span{Lo: out.Lo + s.By, Hi: out.Hi + s.By} },
		Fields:    kernel.Integer("by", s.By).Fields,
		Inline:    &kernel.Inline{Expr: "X0(n + p.by)", Reads: 1},
	}
}

// ZeroAfter is y[n] = x[n] before End, and zero from there on.
type ZeroAfter struct{ End int64 }

func (z ZeroAfter) Form(kernel.Site) kernel.Form {
	return kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span { return kernel.Span{Lo: out.Lo, Hi: min(out.Hi, z.End)} },
		Fields:    kernel.Integer("end", z.End).Fields,
		Inline:    &kernel.Inline{Expr: "(n < p.end ? X0(n) : typed(zero, Out)())", Reads: 1},
	}
}

// Column takes Len elements from At on, of each row of Width. A Len of 0 stands for 1.
type Column struct{ Width, At, Len int64 }

func (c Column) Form(kernel.Site) kernel.Form {
	run := max(c.Len, 1)
	element := fmt.Sprintf("X0(n / %[1]d * %d + %d + n %% %[1]d)", run, c.Width, c.At)
	inline := &kernel.Inline{Expr: element, Reads: 1}
	if run > 1 {
		inline.Steady = kernel.Steady{Expr: fmt.Sprintf("X0(s->run / %d * %d + %d + n)", run, c.Width-run, c.At), Period: run}
	}
	return kernel.Form{Footprint: Rowwise(c.Width, run), Inline: inline}
}

// Reshape is y[n] = x[f(n)], where each row of Out outputs comes from the matching row of In inputs.
// Both f's argument and its result are indices of the whole stream, not of the row.
type Reshape struct {
	Func
	In, Out int64
}

func (r Reshape) Form(kernel.Site) kernel.Form {
	return r.inline(Rowwise(r.In, r.Out), kernel.Inline{Expr: fmt.Sprintf("X0(%s)", r.call("n")), Reads: 1})
}

// Deinterleave picks one kernel.Way of its input. All ways of a stream have the same kernel, and so share a launch.
type Deinterleave kernel.Way

func (d Deinterleave) Form(at kernel.Site) kernel.Form {
	index := Call(kernels.File("deinterleave"), kernel.Integer("way", d.Index), kernel.Const(d.Ways), kernel.Const(d.Run))
	form := Reshape{Func: index, In: d.Ways * d.Run, Out: d.Run}.Form(at)
	form.Inline.Deinterleaves = (*kernel.Way)(&d)
	return form
}

// Interleave takes Run elements from each input in rotation. If it only undoes Deinterleave steps, the planner drops both.
type Interleave struct{ Run int64 }

func (in Interleave) Form(at kernel.Site) kernel.Form {
	ways := int64(len(at.In))
	take := Call(kernels.File("interleave"), kernel.Const(ways), kernel.Const(in.Run))
	form := Indexed{Func: take, Footprint: Rowwise(in.Run, ways*in.Run)}.Form(at)
	form.Inline.Interleaves = in.Run
	return form
}

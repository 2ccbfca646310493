package shape

import (
	"fmt"

	"gocuda/engine/kernel"
)

func (f Func) inline(reach func(int, kernel.Span) kernel.Span, inline kernel.Inline) kernel.Form {
	return kernel.Form{Reach: reach, Files: []kernel.File{f.File}, Defines: f.Defines, Fields: f.fields(), Inline: &inline}
}

// Map is y[n] = f(x0[n], x1[n], ...). With no inputs it is a source.
type Map Func

// Form implements kernel.Shape.
func (m Map) Form(at kernel.Site) kernel.Form {
	var samples []string
	for port := range at.In {
		samples = append(samples, fmt.Sprintf("X%d(n)", port))
	}
	return Func(m).inline(sameSpan, kernel.Inline{Expr: Func(m).call(samples...), Reads: 1, Pointwise: true})
}

// Fold is y[n] = f(f(x0[n], x1[n]), x2[n]) and so on, for any number of inputs.
type Fold Func

// Form implements kernel.Shape.
func (f Fold) Form(at kernel.Site) kernel.Form {
	expr := "X0(n)"
	for port := 1; port < len(at.In); port++ {
		expr = Func(f).call(expr, fmt.Sprintf("X%d(n)", port))
	}
	return Func(f).inline(sameSpan, kernel.Inline{Expr: expr, Reads: 1, Pointwise: true})
}

// Same is y[n] = x[n], for blocks that only regroup elements into other items.
type Same struct{}

// Form implements kernel.Shape.
func (Same) Form(kernel.Site) kernel.Form {
	return kernel.Form{Reach: sameSpan, Inline: &kernel.Inline{Expr: "X0(n)", Reads: 1, Pointwise: true}}
}

// Window is y[n] = f(x[n·Step + First], ...) over Len consecutive elements, for a small Len.
type Window struct {
	Func
	Step, First, Len int64
}

// Form implements kernel.Shape.
func (w Window) Form(kernel.Site) kernel.Form {
	var samples []string
	for k := range w.Len {
		samples = append(samples, fmt.Sprintf("X0(n * %d + %d)", w.Step, w.First+k))
	}
	reach := func(_ int, out kernel.Span) kernel.Span {
		return kernel.Span{Lo: out.Lo*w.Step + w.First, Hi: (out.Hi-1)*w.Step + w.First + w.Len}
	}
	return w.inline(reach, kernel.Inline{Expr: w.call(samples...), Reads: int(w.Len)})
}

// Reshape is y[n] = x[f(n)], where each row of Out outputs comes from the matching row of In inputs.
type Reshape struct {
	Func
	In, Out int64
}

// Form implements kernel.Shape.
func (r Reshape) Form(kernel.Site) kernel.Form {
	reach := func(_ int, out kernel.Span) kernel.Span { return out.Rows(r.Out).Times(r.In) }
	return r.inline(reach, kernel.Inline{Expr: fmt.Sprintf("X0(%s)", r.call("n")), Reads: 1})
}

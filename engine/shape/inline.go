package shape

import (
	"fmt"

	"gocuda/engine/kernel"
)

func (f Func) inline(footprint func(int, kernel.Span) kernel.Span, inline kernel.Inline) kernel.Form {
	return kernel.Form{Footprint: footprint, Files: []kernel.File{f.File}, Defines: f.Defines, Fields: f.fields(), Inline: &inline}
}

// Map is y[n] = f(x0[n], x1[n], ...). With no inputs it is a source.
type Map Func

func (m Map) Form(at kernel.Site) kernel.Form {
	var samples []string
	for port := range at.In {
		samples = append(samples, fmt.Sprintf("X%d(n)", port))
	}
	return Func(m).inline(sameSpan, kernel.Inline{Expr: Func(m).call(samples...), Steady: Func(m).steady(samples...), Reads: 1, Pointwise: true})
}

// Fold is y[n] = f(f(x0[n], x1[n]), x2[n]) and so on, for any number of inputs.
type Fold Func

func (f Fold) Form(at kernel.Site) kernel.Form {
	expr := "X0(n)"
	for port := 1; port < len(at.In); port++ {
		expr = Func(f).call(expr, fmt.Sprintf("X%d(n)", port))
	}
	return Func(f).inline(sameSpan, kernel.Inline{Expr: expr, Reads: 1, Pointwise: true})
}

// Window is y[n] = f(x[n·Step + First], ...) over Len consecutive elements, for a small Len.
type Window struct {
	Func
	Step, First, Len int64
}

func (w Window) Form(kernel.Site) kernel.Form {
	var samples []string
	for k := range w.Len {
		samples = append(samples, fmt.Sprintf("X0(n * %d + %d)", w.Step, w.First+k))
	}
	footprint := func(_ int, out kernel.Span) kernel.Span {
		return kernel.Span{Lo: out.Lo*w.Step + w.First, Hi: (out.Hi-1)*w.Step + w.First + w.Len}
	}
	return w.inline(footprint, kernel.Inline{Expr: w.call(samples...), Reads: int(kernel.CeilDiv(w.Len, w.Step))})
}

// Spread is y[n·By + k] = f(x[n], k), for each k below By, which is fixed for the block's life.
type Spread struct {
	Func
	By int64
}

func (s Spread) Form(kernel.Site) kernel.Form {
	expr := s.call(fmt.Sprintf("X0((i64)((u64)n / %d))", s.By), fmt.Sprintf("(int)((u64)n %% %d)", s.By))
	return s.inline(Rowwise(1, s.By), kernel.Inline{Expr: expr, Reads: int(min(s.By, 1<<10)), Pointwise: s.By == 1})
}

// Indexed is y[n] = f(INPUTS, n), where the function reads the elements that it wants with X0(i) or X(port, i).
type Indexed struct {
	Func
	// Footprint is that of kernel.Form. The function reads nothing outside it; an index below 0 gives zero.
	Footprint func(port int, out kernel.Span) kernel.Span
	// Reads is how often each element of an input is read, on average. If it is high, earlier steps do not fuse with this one.
	Reads int64
	// Retain is how many elements before the footprint must stay available, in case a later recipe reads them.
	Retain int64
	// Steady, if set, is a quicker way to write the call.
	Steady kernel.Steady
}

func (x Indexed) Form(kernel.Site) kernel.Form {
	form := x.inline(x.Footprint, kernel.Inline{Expr: x.call("s", "checked", "n"), Reads: int(min(max(x.Reads, 1), 1<<10))})
	form.Retain, form.Inline.Steady = x.Retain, x.Steady
	return form
}

// Framewise makes each frame of Out elements from the matching frame of In. Element i is f(INPUTS, first, i), where the
// function reads its frame from X0(first) on. Both sizes are fixed for the block's life.
type Framewise struct {
	Func
	In, Out int64
}

func (f Framewise) Form(kernel.Site) kernel.Form {
	inFrameOf := func(index string) string {
		frame := fmt.Sprintf("(i64)((u64)%s / %d)", index, f.Out)
		return f.call("s", "checked", fmt.Sprintf("%s * %d", frame, f.In), fmt.Sprintf("n - %s * %d", frame, f.Out))
	}
	steady := kernel.Steady{Expr: inFrameOf("s->run"), Period: f.Out}
	return f.inline(Rowwise(f.In, f.Out), kernel.Inline{Expr: inFrameOf("n"), Steady: steady, Reads: 1})
}

// Rowwise returns the footprint of a shape whose every row of out elements comes from the matching row of in elements.
func Rowwise(in, out int64) func(int, kernel.Span) kernel.Span {
	return func(_ int, span kernel.Span) kernel.Span { return span.Rows(out).Times(in) }
}

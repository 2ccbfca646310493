package shape

import "gocuda/engine/kernel"

// Until is y[n] = x[n] before End, and zero from there on.
type Until struct{ End int64 }

// Form implements kernel.Shape.
func (u Until) Form(kernel.Site) kernel.Form {
	return kernel.Form{
		Reach:  func(_ int, out kernel.Span) kernel.Span { return kernel.Span{Lo: out.Lo, Hi: min(out.Hi, u.End)} },
		Fields: kernel.Integer("end", u.End).Fields,
		Inline: &kernel.Inline{Expr: "(n < p.end ? X0(n) : typed(zero, Out)())", Reads: 1},
	}
}

package shape

import "gocuda/engine/kernel"

// Ahead is a shape whose kernel also reads the By input elements after those that the shape itself declares.
type Ahead struct {
	kernel.Shape
	By int64
}

func (a Ahead) Form(at kernel.Site) kernel.Form {
	form := a.Shape.Form(at)
	declared := form.Footprint
	form.Footprint = func(port int, out kernel.Span) kernel.Span {
		in := declared(port, out)
		if !out.Empty() {
			in.Hi += a.By
		}
		return in
	}
	return form
}

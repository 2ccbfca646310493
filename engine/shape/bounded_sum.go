package shape

import "gocuda/engine/kernel"

// BoundedSum is y[n] = y[n − 1] + x[n], clipped to ±Bound at each step, on int64 elements. It starts from zero. Neither
// Bound nor an input may exceed 2^60 in size. Every layout and any chunking give the same bits.
type BoundedSum struct {
	Bound int64
	// Width, if above 1, cuts the stream into rows of so many elements, and gives each column a sum of its own.
	Width int64
}

func (s BoundedSum) Form(at kernel.Site) kernel.Form {
	form := kernel.Form{
		Files: []kernel.File{kernels.File("bounded_sum")}, Defines: kernel.Defines{}, Fields: kernel.Integer("bound", s.Bound).Fields,
	}
	scan(&form, at, max(s.Width, 1), 3*kernel.I64.Size)
	return form
}

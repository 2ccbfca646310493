package filter

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// GNU Radio's interpolator has a row of MMSETaps taps for each of MMSESteps + 1 delays from 0 to 1.
const (
	MMSETaps  = 8
	MMSESteps = 128
	mmseSize  = (MMSESteps + 1) * MMSETaps
)

// MMSETable is that table, row by row, with the tap of the newest sample first. The Base "mmse.Interpolating" supplies
// it from the GNU Radio that the module was built for.
var MMSETable = family.Param{
	Name: "interpolator_taps", Type: kernel.F32, Length: &family.Range{Min: mmseSize, Max: mmseSize}, Hidden: true,
}

// BlankMMSETable stands in for it in a family's Example.
var BlankMMSETable = family.List(make([]complex128, mmseSize)...)

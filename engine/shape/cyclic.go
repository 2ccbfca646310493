package shape

import (
	"bytes"
	"math"

	"gocuda/engine/kernel"
)

// shortestPass is the fewest elements that are worth a loop on a CPU. A shorter list is stored several times over.
const shortestPass = 256

// Cyclic is the source y[n] = List[(n + First) mod its length], where n + First is not negative. If the list is empty,
// the block's rate must end before its first element.
type Cyclic struct {
	// List has up to 2^28 elements of the output's type, encoded.
	List  []byte
	First int64
}

func (c Cyclic) Form(at kernel.Site) kernel.Form {
	length := int64(len(c.List)) / at.Out.Size
	list, first := kernel.Table("list", at.Out, nil), kernel.Integer("first", c.First)
	list.Fields[0].Data = c.List
	if at.Device.Wide {
		inverse := kernel.Integer("inverse", int64(math.MaxUint64/uint64(max(length, 1))))
		return Map(Call(kernels.File("cyclic"), kernel.Index, first, kernel.Integer("length", length), inverse, list)).Form(at)
	}
	if 0 < length && length < shortestPass {
		copies := kernel.CeilDiv(shortestPass, length)
		list.Fields[0].Data, length = bytes.Repeat(c.List, int(copies)), length*copies
	}
	return kernel.Form{
		Effort: 1,
		Files:  []kernel.File{kernels.File("runs"), kernels.File("cyclic_passes")},
		Fields: fieldsOf(first, kernel.Integer("length", length), list),
		Tiling: Each(at.Device).Tiling,
	}
}

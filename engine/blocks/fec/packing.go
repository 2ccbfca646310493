package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// unpacked returns the bits of some bytes, highest first.
func unpacked(b *family.Builder, bytes family.Stream) family.Stream {
	return b.Apply(shape.Indexed{Func: shape.Call(kernels.File("bit_of")), Footprint: shape.Rowwise(1, 8), Reads: 8}, kernel.U8, bytes)
}

// packed undoes that.
func packed(b *family.Builder, bits family.Stream) family.Stream {
	return b.Apply(shape.Indexed{Func: shape.Call(kernels.File("byte_of")), Footprint: shape.Rowwise(8, 1)}, kernel.U8, bits)
}

package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = registerConverter("char_to_short", "Char to Short", kernel.I8, kernel.I16, family.Family{
	Doc: `Makes each signed byte the upper half of a 16-bit integer.

	y[n] = 256 · x[n]`,
})

var _ = registerConverter("short_to_char", "Short to Char", kernel.I16, kernel.I8, family.Family{
	Doc: `Keeps the upper half of each 16-bit integer.

	y[n] = floor(x[n] / 256)`,
})

package shape

import "math/bits"

// Galois is a field GF(2^m), as the powers of a primitive element α, from α^0 on. Its elements may be written in any basis.
type Galois []uint16

// NewGalois returns the field in which α is a root of a primitive polynomial, in the basis 1, α, α² and so on.
func NewGalois(polynomial uint32) Galois {
	m := bits.Len32(polynomial) - 1
	field, x := make(Galois, 1<<m-1), uint32(1)
	for i := range field {
		field[i] = uint16(x)
		x = x<<1 ^ x>>(m-1)*polynomial
	}
	return field
}

// Raised returns the same field with α^k for its primitive element.
func (f Galois) Raised(k int) Galois {
	raised := make(Galois, len(f))
	for i := range f {
		raised[i] = f[i*k%len(f)]
	}
	return raised
}

// Dual returns the same field in the basis that is dual to the powers of β = α^k: an element x has the bits Tr(x),
// Tr(xβ), Tr(xβ²) and so on, highest first.
func (f Galois) Dual(k int) Galois {
	dual := make(Galois, len(f))
	for i := range f {
		for bit := range f.degree() {
			var trace uint16
			for j := range f.degree() {
				trace ^= f[(i+k*bit)<<j%len(f)]
			}
			dual[i] = dual[i]<<1 | min(trace, 1)
		}
	}
	return dual
}

func (f Galois) degree() int { return bits.Len(uint(len(f))) }

// logarithms returns the exponent of each element. That of 0 means nothing.
func (f Galois) logarithms() []uint16 {
	logs := make([]uint16, len(f)+1)
	for i, x := range f {
		logs[x] = uint16(i)
	}
	return logs
}

// multiplier returns the field's multiplication.
func (f Galois) multiplier() func(a, b uint16) uint16 {
	logs := f.logarithms()
	return func(a, b uint16) uint16 {
		if a == 0 || b == 0 {
			return 0
		}
		return f[(int(logs[a])+int(logs[b]))%len(f)]
	}
}

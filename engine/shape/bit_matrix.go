package shape

// BitMatrix is a square matrix over GF(2), of up to 64 columns. Each column is a word.
type BitMatrix []uint64

// Transition returns the matrix of so many steps of a linear function on the lowest bits of a word.
func Transition(bits int, steps int64, step func(uint64) uint64) BitMatrix {
	m := make(BitMatrix, bits)
	for bit := range m {
		m[bit] = 1 << bit
		for range steps {
			m[bit] = step(m[bit])
		}
	}
	return m
}

// Times returns the product with a vector.
func (m BitMatrix) Times(vector uint64) (product uint64) {
	for bit, column := range m {
		product ^= vector >> bit & 1 * column
	}
	return product
}

// Doublings returns so many matrices: this one, its square, the square of that, and so on.
func (m BitMatrix) Doublings(count int) []BitMatrix {
	powers := []BitMatrix{m}
	for len(powers) < count {
		square := make(BitMatrix, len(m))
		for bit, column := range m {
			square[bit] = m.Times(column)
		}
		m, powers = square, append(powers, square)
	}
	return powers
}

package shape

// signs is a square matrix that says what an infinity or a NaN in one part of a state does to each part of a later one.
// A numerical power of the transition cannot: its entries underflow, and terms of either sign are summed in them.
type signs [][]sign

// sign is the set of signs with which one part contributes to another. An infinity that comes with both gives NaN.
type sign uint8

const (
	added sign = 1 << iota
	subtracted
)

// signOf returns the sign of a factor. Zero has both, since zero times infinity is NaN.
func signOf(factor float64) sign {
	switch {
	case factor > 0:
		return added
	case factor < 0:
		return subtracted
	}
	return added | subtracted
}

func noSigns(size int) signs {
	m := make(signs, size)
	for row := range m {
		m[row] = make([]sign, size)
	}
	return m
}

func (m signs) times(other signs) signs {
	product := noSigns(len(m))
	for row, sums := range product {
		for k, first := range m[row] {
			for column := 0; first != 0 && column < len(m); column++ {
				second := other[k][column]
				if first&added != 0 {
					sums[column] |= second
				}
				if first&subtracted != 0 {
					sums[column] |= second&added<<1 | second>>1
				}
			}
		}
	}
	return product
}

// doublings returns the powers 1, 2, 4, ... row by row.
func (m signs) doublings(count int) (entries []complex128) {
	for range count {
		for _, row := range m {
			for _, entry := range row {
				entries = append(entries, complex(float64(entry), 0))
			}
		}
		m = m.times(m)
	}
	return entries
}

package shape

import (
	"math"
	"math/big"

	"gocuda/engine/kernel"
)

// matrix is precise enough that its powers are right to twice the precision of a float64.
type matrix [][]*big.Float

const (
	matrixPrecision = 256
	// Entries are held within 2^±exponentLimit, far beyond a float64, so that none becomes infinite.
	exponentLimit = 4096
)

func zeroMatrix(rows, columns int) matrix {
	m := make(matrix, rows)
	for row := range m {
		for range columns {
			m[row] = append(m[row], new(big.Float).SetPrec(matrixPrecision))
		}
	}
	return m
}

func (m matrix) times(other matrix) matrix {
	product, term := zeroMatrix(len(m), len(other[0])), new(big.Float)
	for row, sums := range product {
		for k, factor := range m[row] {
			for column := 0; factor.Sign() != 0 && column < len(sums); column++ {
				sums[column].Add(sums[column], term.Mul(factor, other[k][column]))
			}
		}
		for _, sum := range sums {
			switch exponent := sum.MantExp(nil); {
			case exponent < -exponentLimit:
				sum.SetInt64(0)
			case exponent > exponentLimit:
				sum.SetMantExp(sum, exponentLimit-exponent)
			}
		}
	}
	return product
}

func (m matrix) add(other matrix) {
	for row, sums := range m {
		for column, sum := range sums {
			sum.Add(sum, other[row][column])
		}
	}
}

func (m matrix) transposed() matrix {
	result := make(matrix, len(m[0]))
	for _, row := range m {
		for column, entry := range row {
			result[column] = append(result[column], entry)
		}
	}
	return result
}

func (m matrix) magnitudes() matrix {
	result := make(matrix, len(m))
	for row := range m {
		for _, entry := range m[row] {
			result[row] = append(result[row], new(big.Float).Abs(entry))
		}
	}
	return result
}

// entries returns the nearest float64s, row by row.
func (m matrix) entries() (nearest []complex128) {
	for _, row := range m {
		for _, entry := range row {
			value, _ := entry.Float64()
			nearest = append(nearest, complex(value, 0))
		}
	}
	return nearest
}

// submatrix returns some rows and columns of a matrix, each from a first one up to an end.
func submatrix[M ~[][]E, E any](m M, top, bottom, left, right int) (part M) {
	for _, row := range m[top:bottom] {
		part = append(part, row[left:right])
	}
	return part
}

func power[M interface{ times(other M) M }](m M, exponent int64) M {
	result := m
	for range exponent - 1 {
		result = m.times(result)
	}
	return result
}

// doublings returns the powers 1, 2, 4, ... row by row, each entry as two numbers of a type: the nearest, and what
// that leaves. It also returns the largest magnitude.
func (m matrix) doublings(count int, t kernel.Type) (pairs []complex128, largest float64) {
	for level := range count {
		if level > 0 {
			m = m.times(m)
		}
		for _, row := range m {
			for _, entry := range row {
				high, _ := entry.Float64()
				if t == kernel.F32 {
					high = float64(float32(high))
				}
				low, _ := new(big.Float).Sub(entry, big.NewFloat(high)).Float64()
				pairs = append(pairs, complex(high, 0), complex(low, 0))
				largest = max(largest, math.Abs(high))
			}
		}
	}
	return pairs, largest
}

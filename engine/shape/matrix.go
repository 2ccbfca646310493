package shape

import (
	"math"
	"math/big"

	"gocuda/engine/kernel"
)

// matrix is square, and precise enough that its powers are right to twice the precision of a float64.
type matrix [][]*big.Float

const (
	matrixPrecision = 256
	// Entries are held within 2^±exponentLimit, far beyond a float64, so that none becomes infinite.
	exponentLimit = 4096
)

func zeroMatrix(size int) matrix {
	m := make(matrix, size)
	for row := range m {
		for range size {
			m[row] = append(m[row], new(big.Float).SetPrec(matrixPrecision))
		}
	}
	return m
}

func (m matrix) times(other matrix) matrix {
	product, term := zeroMatrix(len(m)), new(big.Float)
	for row, sums := range product {
		for k, factor := range m[row] {
			for column := 0; factor.Sign() != 0 && column < len(m); column++ {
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

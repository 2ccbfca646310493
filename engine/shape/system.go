package shape

import "math/big"

// system is a filter in state space: next = transition · state + drive · x, and y = output · state + direct · x.
type system struct{ transition, drive, output, direct matrix }

// The energy of a response is taken over 2^energyLevels samples, which is more than any job has.
const energyLevels = 32

// outputNormal returns the system in the basis where a state's squared length is the energy with which its first value
// rings out, that of a unit first value being 1. No step then lengthens a state, or a rounding error in it.
//
// It also returns the matrix into that basis, and its inverse. Both are lower triangular, so that an input which takes
// some steps to reach the output leaks none of its rounding there sooner. It fails for a filter that is plainly unstable.
func (m system) outputNormal() (normal system, basis, inverse matrix, stable bool) {
	order := len(m.transition)
	gramian, jump := zeroMatrix(order, order), m.transition
	gramian[0][0].SetInt64(1)
	for level := 0; level < energyLevels && largestOf(jump.entries()) > 0; level++ {
		if largestOf(jump.entries()) > 0x1p60 {
			return normal, nil, nil, false
		}
		gramian.add(jump.transposed().times(gramian).times(jump))
		jump = jump.times(jump)
	}

	// Cholesky's method, from the last row up, gives basisᵀ · basis = gramian / gramian[0][0].
	basis, inverse = zeroMatrix(order, order), zeroMatrix(order, order)
	term := new(big.Float)
	for row := order - 1; row >= 0; row-- {
		for column := row; column >= 0; column-- {
			entry := basis[row][column].Quo(gramian[row][column], gramian[0][0])
			for k := row + 1; k < order; k++ {
				entry.Sub(entry, term.Mul(basis[k][row], basis[k][column]))
			}
			switch {
			case column < row:
				entry.Quo(entry, basis[row][row])
			case entry.Sign() <= 0:
				return normal, nil, nil, false
			default:
				entry.Sqrt(entry)
			}
		}
	}
	for row := range order {
		inverse[row][row].SetInt64(1)
		for column, entry := range inverse[row] {
			for k := range row {
				entry.Sub(entry, term.Mul(basis[row][k], inverse[k][column]))
			}
			entry.Quo(entry, basis[row][row])
		}
	}
	return system{basis.times(m.transition).times(inverse), basis.times(m.drive), m.output.times(inverse), m.direct}, basis, inverse, true
}

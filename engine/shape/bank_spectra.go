package shape

import (
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"gocuda/engine/kernel"
)

// tuning is all that a tuner's spectra depend on. The taps stand for themselves, as a setter gives a new list.
type tuning struct {
	taps       *complex128
	length     int
	step       kernel.Angle
	gain       float64
	decimation int64
}

func (t tuner) tuning() tuning {
	return tuning{&t.Taps[0], len(t.Taps), t.mix.Step, t.gain, t.Decimation}
}

// spectraBytes returns the size of a tuner's table.
func (l bankLayout) spectraBytes() int64 { return (l.terms() + 1) * bankPoints * kernel.CF32.Size }

// spectra returns a tuner's table: its mixer's turn up to each point of a block, and then the spectrum of each term. The
// terms go by part, the latest taps first, and then by phase. For one lane they lie together at each bin.
func (t tuner) spectra(l bankLayout, wide bool) []byte {
	table := make([]complex128, (l.terms()+1)*bankPoints)
	turn := func(samples int64) complex128 { return cmplx.Rect(1, (t.mix.Step * kernel.Angle(samples)).Radians()) }
	for point := range int64(bankPoints) {
		table[point] = turn(point * l.decimation)
	}
	rows, termStride, binStride := int64(bankPoints), int64(bankPoints), int64(1)
	if l.parts > 1 {
		rows = l.hop
	}
	if !wide {
		termStride, binStride = 1, l.terms()
	}
	transform, points := fourier.NewCmplxFFT(bankPoints), make([]complex128, bankPoints)
	for term := range l.terms() {
		clear(points)
		first := (l.parts-1-term/l.decimation)*rows*l.decimation + term%l.decimation
		for row, k := int64(0), first; row < rows && k < t.Depth(); row, k = row+1, k+l.decimation {
			points[row] = t.Taps[k] * turn(-k) * complex(t.gain/bankPoints, 0)
		}
		for bin, value := range transform.Coefficients(points, points) {
			table[bankPoints+term*termStride+int64(bin)*binStride] = value
		}
	}
	return kernel.CF32.Encode(table...)
}

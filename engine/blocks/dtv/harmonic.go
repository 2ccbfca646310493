package dtv

import (
	"math"
	"math/cmplx"
)

// A harmonic's weights are for rings that are 1/ringsInOne wide, up to outermostRadius.
const ringsInOne, outermostRadius = 32, 3

// harmonic tells the carrier's phase from symbols that are not known, after Viterbi and Viterbi. A symbol of radius r and
// phase θ adds about weights[r] · cos(order · (θ − φ)) to the log-likelihood of the phase φ.
type harmonic struct {
	order   int
	weights []float64
	// It is made for this N0/Es, a little above the mode's threshold. There one symbol gives it an SNR of strength.
	noise, strength float64
}

// harmonic returns that of the constellation's outermost ring, which has 4, 8, 12 or 16 points.
func (m modcod) harmonic() harmonic {
	const angles, aboveCapacity = 128, 1.6
	efficiency, points := float64(m.bits*m.nBCH)/float64(m.nLDPC), m.points()
	h := harmonic{order: 4 * int(m.bits-1), noise: 1 / (aboveCapacity * (math.Exp2(efficiency) - 1))}
	var total float64
	for ring := range ringsInOne * outermostRadius {
		radius := (float64(ring) + 0.5) / ringsInOne
		var density, cosine float64
		// Each constellation is the same after a quarter turn.
		for i := range angles / 4 {
			angle := 2 * math.Pi * float64(i) / angles
			for _, point := range points {
				distance := cmplx.Abs(cmplx.Rect(radius, angle) - point)
				likelihood := math.Exp(-distance * distance / h.noise)
				density, cosine = density+likelihood, cosine+likelihood*math.Cos(float64(h.order)*angle)
			}
		}
		weight := 2 * cosine / density
		h.weights, h.strength, total = append(h.weights, weight), h.strength+density*radius*weight*weight/4, total+density*radius
	}
	h.strength /= total
	return h
}

// reach returns the symbols on either side of a triangular window in which the harmonic stands 15 dB above the noise.
func (h harmonic) reach() int64 { return int64(20 / h.strength) }

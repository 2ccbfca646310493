package kernel

import "math"

// Sinc returns sin(πx) / πx, from which blocks design their tables of taps.
func Sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

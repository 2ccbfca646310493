package kernel

import (
	"math"
	"math/bits"
)

// Variable is part of the state of a feedback loop: one float32, or an array of them.
type Variable struct {
	Name string
	// Len, if above 0, makes it an array. Declare arrays last: one whose length changes keeps its first elements.
	Len int
	// Tolerance is how far a chunk's guessed value may be from the true one at a seam. See also Ignored.
	Tolerance float64
	// Relative makes the tolerance a fraction of the value, or in an array of the largest.
	Relative bool
	// Period, if above 0, means that values which differ by whole periods are equivalent, as phases are.
	Period float64
	// Derotates marks a phase by which the loop derotates its input. A chunk that locks whole periods away is right but
	// for a constant rotation of the first element of each output row, which the engine then undoes.
	Derotates bool
	// Slow marks a variable that takes long to settle, such as a clock's rate. Chunks start from near its last true value.
	Slow bool
	// Least and Most, unless they are equal, bound the values that a chunk may start from.
	Least, Most float64
}

// Ignored is the Tolerance of a variable that only a getter reads, or that follows from the last few values of the others.
var Ignored = math.Inf(1)

// Feedback describes a loop whose every step depends on the one before. Its state is kept on the host, which chooses
// whether each job runs in chunks or serially. Nothing fuses with it, and one job spans any number of epochs.
type Feedback struct {
	// Words describes each float32 of the state.
	Words []Variable
	// Width is the output elements of one step.
	Width int64
	// Serial means that the loop is never cut into chunks.
	Serial bool
	// Assigned has the value that each word takes before the form's first step, or NaN if it keeps its own.
	Assigned []float32
	// SetsPhase means that the form's first step assigns to the variable that Derotates.
	SetsPhase bool
}

// tolerancesAt fills an empty slice with that of each word of a state.
func (f *Feedback) tolerancesAt(all []float64, state []float32) []float64 {
	for len(all) < len(f.Words) {
		v, scale := f.Words[len(all)], 0.0
		words := state[len(all):][:max(v.Len, 1)]
		for _, word := range words {
			scale = max(scale, math.Abs(float64(word)))
		}
		if !v.Relative {
			scale = 1
		}
		for range words {
			all = append(all, v.Tolerance*scale)
		}
	}
	return all
}

// Ambiguity returns the Period of the variable that Derotates, or 0 if none does.
func (f *Feedback) Ambiguity() float64 {
	for _, v := range f.Words {
		if v.Derotates {
			return v.Period
		}
	}
	return 0
}

// Agree reports whether a guessed state is within tolerance of the true one. It also returns the angle, in whole
// periods, by which the true phase is ahead.
func (f *Feedback) Agree(truth, guess []float32) (angle float64, ok bool) {
	tolerances := f.tolerancesAt(make([]float64, 0, 8), truth)
	for i, v := range f.Words {
		if truth[i] == guess[i] || v.Tolerance == Ignored || truth[i] != truth[i] && guess[i] != guess[i] {
			continue
		}
		gap := float64(truth[i]) - float64(guess[i])
		if v.Period > 0 {
			whole := math.Round(gap/v.Period) * v.Period
			if gap -= whole; v.Derotates {
				angle = math.Remainder(whole, 2*math.Pi)
			}
		}
		if math.IsInf(gap, 0) || !(math.Abs(gap) <= tolerances[i]) {
			return 0, false
		}
	}
	return angle, true
}

// Tolerances returns feedback.cu's Tolerance for each word, with which the device does what Agree does.
func (f *Feedback) Tolerances() (table []float32) {
	for _, v := range f.Words {
		absolute, relative, period := v.Tolerance, 0.0, v.Period
		if v.Relative {
			absolute, relative = 0, v.Tolerance
		}
		if v.Derotates {
			period = 2 * math.Pi // the device has aligned the two phases
		}
		table = append(table, float32(absolute), float32(relative), float32(period), float32(max(v.Len, 1)))
	}
	return table
}

// Rotate advances the state's phase by an angle.
func (f *Feedback) Rotate(state []float32, angle float64) {
	for i, v := range f.Words {
		if v.Derotates && angle != 0 {
			state[i] = float32(math.Mod(float64(state[i])+angle, 2*math.Pi))
		}
	}
}

// Perturbed returns a state with each variable moved many tolerances away, to one side for a sign of 1 and to the other for -1.
// Neighbouring chunks start from opposite sides. If they agree after their warm-ups, that shows that the loop converges,
// and not merely that its state changes slowly.
func (f *Feedback) Perturbed(state []float32, sign float64) []float32 {
	moved := make([]float32, len(state))
	for i, tolerance := range f.tolerancesAt(nil, state) {
		// The signs follow the Thue-Morse sequence, so that an array of taps is moved at all frequencies.
		v, value, distance := f.Words[i], float64(state[i]), 50.0
		if v.Slow {
			distance = 4
		}
		if v.Tolerance != Ignored {
			value += sign * float64(1-bits.OnesCount(uint(i))%2*2) * distance * tolerance
		}
		if v.Least != v.Most {
			value = min(max(value, v.Least), v.Most)
		}
		moved[i] = float32(value)
	}
	return moved
}

package kernel

import "math"

// Variable is part of the state of a feedback loop: one float32, or an array of them.
type Variable struct {
	Name string
	// Len, if above 0, makes it an array. Declare arrays last: one whose length changes keeps its first elements.
	Len int
	// Tolerance is how far a chunk's guessed value may be from the true one at a seam. See also Ignored.
	Tolerance float64
	// Relative makes the tolerance a fraction of the value.
	Relative bool
	// Period, if above 0, means that values which differ by whole periods are equivalent, as phases are.
	Period float64
	// Derotates marks a phase by which the loop derotates its input. A chunk that locks whole periods away is right but
	// for a constant rotation of the first element of each output row, which the engine then undoes.
	Derotates bool
}

// Ignored is the Tolerance of a variable that only a getter reads, and no later step.
var Ignored = math.Inf(1)

func (v Variable) tolerance(value float32) float64 {
	if v.Relative {
		return v.Tolerance * math.Abs(float64(value))
	}
	return v.Tolerance
}

// Feedback describes a loop whose every step depends on the one before. Its state is kept on the host, which chooses
// whether each job runs in chunks or serially. Nothing fuses with it, and one job spans any number of epochs.
type Feedback struct {
	// Words describes each float32 of the state.
	Words []Variable
	// Width is the output elements of one step.
	Width int64
	// Serial means that the loop is never cut into chunks.
	Serial bool
	// SetsPhase means that the form's first step assigns to the variable that Derotates.
	SetsPhase bool
}

// Agree reports whether a guessed state is within tolerance of the true one. It also returns the angle, in whole
// periods, by which the true phase is ahead.
func (f *Feedback) Agree(truth, guess []float32) (angle float64, ok bool) {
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
		if math.IsInf(gap, 0) || !(math.Abs(gap) <= v.tolerance(truth[i])) {
			return 0, false
		}
	}
	return angle, true
}

// Rotate advances the state's phase by an angle.
func (f *Feedback) Rotate(state []float32, angle float64) {
	for i, v := range f.Words {
		if v.Derotates && angle != 0 {
			state[i] = float32(math.Mod(float64(state[i])+angle, 2*math.Pi))
		}
	}
}

// Perturb moves each variable a hundred tolerances away. A warm-up from there that ends in agreement shows that the
// loop converges, and not merely that its state changes slowly.
func (f *Feedback) Perturb(state []float32) {
	for i, v := range f.Words {
		if v.Tolerance != Ignored {
			state[i] += float32(100 * v.tolerance(state[i]))
		}
	}
}

package kernel

import "math"

// Variable is part of the state of a feedback loop: one float32, or an array of them.
type Variable struct {
	Name string
	// Len, if above 0, makes it an array. Arrays come last, and one whose length changes keeps its start.
	Len int
	// Tolerance is how far two runs may differ in it, and still count as the same run. Ignored is for a variable that
	// no later step reads.
	Tolerance float64
	// Relative makes the tolerance a share of the value.
	Relative bool
	// Period, if above 0, is a difference that the loop cannot tell from none.
	Period float64
	// Derotates marks a phase that was taken off the input. A run that is whole periods away has the same future, but
	// for the first element of each row of its outputs, which is turned by that angle.
	Derotates bool
}

// Ignored is the tolerance of a variable that is only there to be read by a getter.
var Ignored = math.Inf(1)

func (v Variable) slack(value float32) float64 {
	if v.Relative {
		return v.Tolerance * math.Abs(float64(value))
	}
	return v.Tolerance
}

// Feedback describes a loop whose every step depends on the one before. The host keeps its state, and decides how
// each job runs. Nothing fuses with it, and one job spans any number of epochs.
type Feedback struct {
	// Words describes each float32 of the state.
	Words []Variable
	// Width is the output elements of one step.
	Width int64
	// Serial means that the loop is not worth trying across time.
	Serial bool
	// SetsPhase means that the form's first step assigns to the variable that Turns.
	SetsPhase bool
}

// Agree reports whether a run in the state guess goes on as one in the state truth does. It also returns the angle by
// which the true phase is ahead.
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
		if math.IsInf(gap, 0) || !(math.Abs(gap) <= v.slack(truth[i])) {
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

// Perturb moves each variable a hundred tolerances away. A run from there that comes to agree with the truth has shown
// that the loop forgets, and not merely that it is slow.
func (f *Feedback) Perturb(state []float32) {
	for i, v := range f.Words {
		if v.Tolerance != Ignored {
			state[i] += float32(100 * v.slack(state[i]))
		}
	}
}

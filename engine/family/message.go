package family

import "math"

// Message is the numbers of a PMT. Those of a dictionary or a pair lie under their keys, and any other under "". A
// flag is 0 or 1, and an entry that holds something else is NaN. Nested vectors are flattened, and their number lies
// under the key followed by ".rows".
type Message struct {
	Entries Values
	// Pair tells a pair from a dictionary.
	Pair bool
}

// Number returns an entry as a real number, which is NaN if it is not one.
func (m Message) Number(key string) (number float64, found bool) {
	value, found := m.Entries[key]
	if numbers := value.Numbers(); !value.List && len(numbers) == 1 && imag(numbers[0]) == 0 {
		return real(numbers[0]), true
	}
	return math.NaN(), found
}

// Change is what a message asks for.
type Change struct {
	Values Values
	// At, if set, is the tick at which a block of Fixed rate makes the change. A change that comes too late is dropped.
	At *int64
}

// Handlers are a block's input message ports.
type Handlers map[string]func(Message) ([]Change, error)

// Sets returns a handler that sets one parameter to a bare value, to the second half of any pair, or to the entry of
// a key in a dictionary.
func Sets(param, key string) func(Message) ([]Change, error) {
	return func(m Message) (changes []Change, _ error) {
		for found, value := range m.Entries {
			if m.Pair || found == "" || found == key {
				changes = append(changes, Change{Values: Values{param: value}})
			}
		}
		return changes, nil
	}
}

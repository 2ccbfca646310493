package engine

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
)

// listeners returns a twin of each family that takes messages or reads tags, with a key wherever it may be given one.
func listeners() (found []example) {
	eachTwin(func(twin family.Twin) {
		if twin.Suffix != twin.Variants[0].Suffix {
			return
		}
		keyed := anyArguments(twin)
		for _, p := range twin.Params {
			if p.Type == family.Text && p.Default == "" {
				keyed[p.Name] = family.Value{Texts: []string{"key"}}
			}
		}
		for _, arguments := range []family.Values{keyed, anyArguments(twin)} {
			if b, err := New(twin.Name(), "cpu", arguments); err == nil && (twin.Messages != nil || b.Recipe().Tags.Control != nil) {
				found = append(found, example{twin.Name(), arguments})
				return
			}
		}
	})
	return found
}

// messageKeys are those that some block looks for.
var messageKeys = []string{"", ".rows", "inc", "offset", "freq", "ampl", "phase", "mu", "resamp_ratio", "dly", "en", "interpolation"}

// FuzzMessagesAndTags gives a running block a value, on each of its message ports and in each of its control tags. The
// value is the first number alone, or else a list of so many, made of the first and the second.
func FuzzMessagesAndTags(f *testing.F) {
	examples := listeners()
	for i := range examples {
		f.Add(uint8(i), uint16(1), 3.0, 0.0, int8(-1), uint8(10))
		f.Add(uint8(i), uint16(math.MaxUint16), 1e18, math.NaN(), int8(2), uint8(0))
	}
	f.Fuzz(func(t *testing.T, which uint8, keys uint16, first, second float64, length int8, offset uint8) {
		e, value := examples[int(which)%len(examples)], family.Scalar(complex(first, 0))
		if length >= 0 {
			value = family.List()
			for i := range int(length) {
				value.Data = append(value.Data, family.Scalar([]complex128{complex(first, 0), complex(second, 0), complex(first, second)}[i%3]).Data...)
			}
		}
		message := family.Message{Entries: family.Values{}, Pair: keys&(keys-1) == 0}
		for i, key := range messageKeys {
			if keys>>i&1 == 1 {
				message.Entries[key] = []family.Value{value, family.Number(second)}[i%2]
			}
		}
		done := make(chan struct{})
		defer close(done)
		go watch(fmt.Sprint(e.name, message, offset), done)
		listen(t, e, message, value, int64(offset))
	})
}

// listen fails if the block's stream ends in a fault.
func listen(t *testing.T, e example, message family.Message, value family.Value, offset int64) {
	r := newRig(t, "")
	r.largest = 300
	b, err := New(e.name, "cpu", e.arguments)
	require.NoError(t, err)
	var inputs []*wire
	for _, port := range b.Recipe().Inputs.Ports {
		inputs = append(inputs, r.wire(port.Bytes()))
		inputs[len(inputs)-1].written = 1000
	}
	p := r.place(b, inputs...)
	for key := range b.Recipe().Tags.Control {
		p.tags = append(p.tags, family.Incoming{Offset: offset, Key: key, Numbers: &value}, family.Incoming{Offset: 2 * offset, Key: key, Numbers: &value})
	}
	slices.SortFunc(p.tags, func(a, b family.Incoming) int { return int(a.Offset - b.Offset) })
	r.start()
	for call := range 8 {
		if r.step(p); call == 1 {
			for _, port := range b.MessagePorts() {
				b.Post(port, message)
			}
		}
	}
}

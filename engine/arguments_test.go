package engine

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime/metrics"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// The caps on one call of a constructor or a setter.
const (
	refusalBytes    = 64 << 20
	acceptanceBytes = 1 << 30
	callTime        = 30 * time.Second
)

var (
	oddNumbers = []complex128{
		0, -1, 0.5, 1i, 1e-30, 1e-300, 1 << 31, -(1 << 31), 1 << 53, 1 << 63, -(1 << 63), 1e38, 1e300, -1e300,
		complex(math.NaN(), 0), complex(math.Inf(1), 0), complex(math.Inf(-1), 0),
	}
	// zeros are longer than any list may be. They lie outside Go's heap, and take no memory while none is written.
	zeros = sync.OnceValue(func() []byte {
		memory, _ := syscall.Mmap(-1, 0, 16*(1<<28+1), syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		return memory
	})
)

// oddValues returns mistakes, and values that are just short of one, for a parameter whose usual value is given.
func oddValues(p family.Param, usual family.Value) map[string]family.Value {
	values := map[string]family.Value{
		"nothing": {}, "an empty list": list(), "a list": list(1, 2, 3), "a number": number(1),
		"a string": {Texts: []string{"loud"}}, "an empty string": {Texts: []string{""}},
		"strings": {Texts: []string{"", "\x00\xff"}, List: true}, "a long string": {Texts: []string{strings.Repeat("1", 1<<16)}},
	}
	for _, x := range oddNumbers {
		numbers := make([]complex128, max(usual.Len(), 1))
		for i := range numbers {
			numbers[i] = x
		}
		values[fmt.Sprint(x)] = family.Value{Type: kernel.CF64, Data: kernel.CF64.Encode(numbers...), List: p.Length != nil}
	}
	if p.Length != nil {
		values["an enormous list"] = family.Value{Type: kernel.CF64, Data: zeros(), List: true}
	}
	return values
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// watch ends the process if an attempt runs away, since nothing can end the attempt alone.
func watch(attempt string, done <-chan struct{}) {
	for began, before := time.Now(), allocated(); time.Since(began) < callTime && allocated()-before < 2*acceptanceBytes; {
		select {
		case <-done:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
	panic(attempt + " runs away")
}

// assertAnswered checks that a call, within the caps, either leaves a sound block or refuses in the usual words.
func assertAnswered(t *testing.T, name, attempt string, call func() (*Block, error)) (refused bool) {
	attempt = name + ": " + attempt
	done := make(chan struct{})
	defer close(done)
	go watch(attempt, done)
	var b *Block
	var err error
	before := allocated()
	if !assert.NotPanics(t, func() { b, err = call() }, attempt) {
		return false
	}
	bytes := allocated() - before
	if err != nil {
		assert.LessOrEqual(t, bytes, uint64(refusalBytes), attempt)
		assert.True(t, strings.HasPrefix(err.Error(), "gocuda."+name+": "), "%s: %.400s", attempt, err.Error())
		// As in stock, a file that will not do is a fault. Its error has the whole path.
		if !strings.HasPrefix(name, "file_") {
			assert.ErrorAs(t, err, new(family.BadArgument), attempt)
			assert.Less(t, len(err.Error()), 400, attempt)
		}
		return true
	}
	assert.LessOrEqual(t, bytes, uint64(acceptanceBytes), attempt)
	var layout Layout
	if b != nil && assert.NotPanics(t, func() { layout, err = b.Layout() }, attempt) && assert.NoError(t, err, attempt) {
		assert.True(t, min(layout.RateIn, layout.RateOut, layout.Multiple, layout.History) >= 1, "%s: %+v", attempt, layout)
		// GNU Radio counts in int.
		assert.LessOrEqual(t, max(layout.InputItems, layout.OutputItems), int64(math.MaxInt32), attempt)
	}
	return false
}

func TestEveryTwinAnswersEveryOddArgument(t *testing.T) {
	// Some strings become the names of files.
	home, err := os.Getwd()
	require.NoError(t, cmp.Or(err, os.Chdir(t.TempDir())))
	defer func() { require.NoError(t, os.Chdir(home)) }()
	attempts := 0
	eachTwin(func(twin family.Twin) {
		t.Run(twin.Name(), func(t *testing.T) {
			for _, p := range twin.Params {
				if p.Type != family.Object {
					attempts += tryOddValues(t, twin, p)
				}
			}
		})
	})
	t.Log(attempts, "attempts")
}

func tryOddValues(t *testing.T, twin family.Twin, p family.Param) (attempts int) {
	name, usual := twin.Name(), anyArguments(twin)
	for label, value := range oddValues(p, usual[p.Name]) {
		arguments, attempt := maps.Clone(usual), p.Name+" = "+label
		arguments[p.Name], attempts = value, attempts+1
		assertAnswered(t, name, attempt, func() (*Block, error) { return New(name, "cpu", arguments) })
		if p.Set == "" && !p.Hidden {
			continue
		}
		b := example{name, usual}.on(t, nil)
		before := b.Recipe()
		if attempts++; assertAnswered(t, name, "set "+attempt, func() (*Block, error) { return b, b.Set(family.Values{p.Name: value}) }) {
			assert.Same(t, before, b.Recipe(), attempt)
		}
	}
	return attempts
}

func eachTwin(visit func(family.Twin)) {
	for _, f := range family.Families() {
		for _, variant := range f.Variants {
			if f.Build != nil {
				visit(family.Twin{Family: f, Variant: variant})
			}
		}
	}
}

package engine

import (
	"math/rand"
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"
	"github.com/stretchr/testify/assert"

	"gocuda/engine/block"
	"gocuda/engine/custom"
	"gocuda/engine/device/cpu"
)

var soundSources = []string{
	"y = x * gain ;",
	"complex s = 0 ; for ( int i = 0 ; i < 3 ; i ++ ) s += x [ - i ] * gain ; y = s + 2j ;",
	"float f ( const float a , int b ) { if ( a > b ) return a ; else return - a ; } y = f ( gain , 1 ) > 0 ? x : ( complex ) 1.5e3f ;",
	"float t [ 2 ] = { 1 , 2 } ; int n = 0 ; do { n ++ ; } while ( n < 2 ) ; switch ( n ) { case 1 : break ; default : y = t [ 1 ] ; } /* c */",
}

// define translates a source, and compiles nothing.
func define(source string) error {
	texts := func(texts ...string) block.Value { return block.Value{Texts: texts, List: true} }
	_, _, err := custom.Define("kernel", block.Values{
		"kernel.source": {Texts: []string{source}}, "kernel.window": number(3), "gain": number(2),
		"inputs.names": texts("x"), "outputs.names": texts("y"), "params.names": texts("gain"),
		"inputs.types": texts("complex64"), "outputs.types": texts("complex64"), "params.types": texts("float32"),
	}, &paperGPU{Device: cpu.New(0)})
	return err
}

func TestAMangledSourceIsTranslatedOrRefused(t *testing.T) {
	for _, source := range soundSources {
		assert.NoError(t, define(source))
	}
	var sources []string
	for _, opening := range []string{"(", "{", "-", "x[", "if (1) ", "1 ? 1 : ", "x + "} {
		sources = append(sources, "y = "+strings.Repeat(opening, 1000), strings.Repeat(opening, 1000))
	}
	random := rand.New(rand.NewSource(1))
	words := strings.Fields(strings.Join(soundSources, " ") + " # \" ' \\ \xff é // /* . 0x 1e999 double void unsigned sin")
	for range 2000 {
		tokens := strings.Fields(soundSources[random.Intn(len(soundSources))])
		for range 1 + random.Intn(3) {
			at := random.Intn(len(tokens) + 1)
			end := min(at+random.Intn(1<<random.Intn(7)), len(tokens))
			tokens = slices.Replace(tokens, at, end, []string{words[random.Intn(len(words))]}[:random.Intn(2)]...)
		}
		sources = append(sources, strings.Join(tokens, " "))
	}
	for _, source := range sources {
		assertAnswered(t, "kernel", source[:min(len(source), 200)], func() (*Block, error) {
			return nil, errors.WithMessage(define(source), "gocuda.kernel")
		})
	}
}

package engine

import (
	"math/rand"
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/custom"
	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
)

var soundSources = []string{
	"y = x * gain ;",
	"complex s = 0 ; for ( int i = 0 ; i < 3 ; i ++ ) s += x [ - i ] * gain ; y = s + 2j ;",
	"float f ( const float a , int b ) { if ( a > b ) return a ; else return - a ; } y = f ( gain , 1 ) > 0 ? x : ( complex ) 1.5e3f ;",
	"float t [ 2 ] = { 1 , 2 } ; int n = 0 ; do { n ++ ; } while ( n < 2 ) ; switch ( n ) { case 1 : break ; default : y = t [ 1 ] ; } /* c */",
	"complex t [ 2 ] [ 1 ] = { { 1 } , { { 2 , 3 } } } ; y = t [ n & 1 ] [ 0 ] * max ( abs ( x ) , 1 ) ;",
}

// define translates the source of a kind of block, for a fake compiler that fails with the message said, if any.
func define(kind, source, said string) error {
	texts := func(texts ...string) family.Value { return family.Value{Texts: texts, List: true} }
	_, _, err := custom.Define(kind, family.Values{
		kind + ".source": {Texts: []string{source}}, "kernel.window": number(3), "gain": number(2),
		"inputs.names": texts("x"), "outputs.names": texts("y"), "params.names": texts("gain"),
		"inputs.types": texts("complex64"), "outputs.types": texts("complex64"), "params.types": texts("float32"),
	}, &fakeCUDA{fakeGPU{Device: cpu.New(0)}, said})
	return err
}

func TestAMangledSourceIsTranslatedOrRefused(t *testing.T) {
	for _, source := range soundSources {
		assert.NoError(t, define("kernel", source, ""))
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
			return nil, errors.WithMessage(define("kernel", source, ""), "gocuda.kernel")
		})
	}
}

// fakeCUDA passes for a CUDA card. Its compiler fails with the message said, or accepts any source if that is empty.
type fakeCUDA struct {
	fakeGPU
	said string
}

func (g *fakeCUDA) Info() device.Info {
	info := g.fakeGPU.Info()
	info.Name = "cuda:0"
	return info
}

func (g *fakeCUDA) Compile(source string) (device.Kernel, bool, error) {
	if g.said != "" {
		return nil, false, errors.New(g.said)
	}
	return source, false, nil
}

// fuzzSource mangles the source of a kind of block, and what the compiler says of it.
func fuzzSource(f *testing.F, kind string, sources ...string) {
	for _, source := range sources {
		require.NoError(f, define(kind, source, ""))
		for _, said := range []string{"", "source:1:5: error: 'u_a' undeclared", "source(99): catastrophic error #20-D: cf32\nsource(0): error: "} {
			f.Add(source, said)
		}
	}
	f.Fuzz(func(t *testing.T, source, said string) {
		done := make(chan struct{})
		defer close(done)
		go watch(source, done)
		if err := define(kind, source, said); err != nil && !errors.As(err, new(family.BadArgument)) {
			require.True(t, said != "" && strings.Contains(err.Error(), said), err)
		}
	})
}

func FuzzKernelSource(f *testing.F) { fuzzSource(f, "kernel", soundSources...) }

func FuzzCUDASource(f *testing.F) {
	fuzzSource(f, "cuda_kernel",
		"__global__ void f(const float2 *x, float2 y[], float gain, int n) {}",
		"// __global__ void g() {}\nextern \"C\" __global__ void __launch_bounds__(32, (2))\nf(float gain /* , a */, const float2 *__restrict__ x, float2 *y) { y[0] = x[0]; }")
}

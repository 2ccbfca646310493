//go:build cuda

package engine

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/cuda/nvrtc"
	"gocuda/engine/family"
	"gocuda/engine/plan"
)

// storedTypes returns SigMF's converters for the kinds of data type that their first examples do not compile.
func storedTypes() (examples []example) {
	for _, datatype := range []string{"cu8", "ri16_be", "cf64_be"} {
		arguments := family.Values{"datatype": {Texts: []string{datatype}}, "channels": number(2)}
		examples = append(examples, example{"sigmf_unpack", arguments}, example{"sigmf_pack", arguments})
	}
	return examples
}

func eachGPUSource(t *testing.T, check func(t *testing.T, source string)) {
	eachTwin(func(twin family.Twin) {
		if testing.Short() && twin.Suffix != twin.Variants[0].Suffix {
			return
		}
		t.Run(twin.Name(), func(t *testing.T) {
			t.Parallel()
			for _, source := range gpuSources(t, example{twin.Name(), anyArguments(twin)}) {
				check(t, source)
			}
		})
	})
	for _, e := range append(storedTypes(), tuned...) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			for _, source := range gpuSources(t, e) {
				check(t, source)
			}
		})
	}
	for _, joint := range joints() {
		t.Run(fmt.Sprintf("%T", joint), func(t *testing.T) {
			for _, k := range joint.Kernels() {
				check(t, plan.Standalone(k))
			}
		})
	}
}

func TestEveryKernelCompilesForCUDA(t *testing.T) {
	compiler, err := nvrtc.Load(nvrtc.Newest, nvrtc.AnyCard)
	require.NoError(t, err)
	compileEveryKernel(t, compiler, 75, 80, 86, 89, 90, 120)
}

// make test-all brings the NVRTC of CUDA 12.0, the oldest that is supported.
func TestEveryKernelCompilesForMaxwellAndPascal(t *testing.T) {
	compiler, err := nvrtc.Load(nvrtc.Newest, 50)
	if err != nil {
		t.Skip(err)
	}
	compileEveryKernel(t, compiler, 50, 61)
}

// compileEveryKernel divides the kernels among some generations of cards.
func compileEveryKernel(t *testing.T, compiler *nvrtc.Compiler, cards ...int) {
	eachGPUSource(t, func(t *testing.T, source string) {
		binary, err := compiler.Compile(source, cards[len(source)%len(cards)])
		require.NoError(t, err)
		assert.NotEmpty(t, binary)
	})
}

func TestEveryKernelParsesAsOpenCL(t *testing.T) {
	eachGPUSource(t, func(t *testing.T, source string) {
		clang := exec.Command("clang", "-x", "cl", "-cl-std=CL1.2", "-fsyntax-only", "-Werror", "-Wno-unused", "-")
		clang.Stdin = strings.NewReader(source)
		output, err := clang.CombinedOutput()
		assert.NoError(t, err, string(output))
	})
}

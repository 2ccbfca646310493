//go:build cuda

package custom

import (
	"encoding/binary"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/cuda/nvrtc"
	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// fakeGPU has a GPU's compiler, and runs nothing.
type fakeGPU struct {
	device.Device
	name    string
	compile func(source string) ([]byte, error)
}

func (g *fakeGPU) Info() device.Info {
	return device.Info{Name: g.name, Wide: true, MaxLanes: 1024, SharedBytes: 48 << 10}
}

func (*fakeGPU) Unload(device.Kernel) {}

func (g *fakeGPU) Compile(source string) (device.Kernel, bool, error) {
	code, err := g.compile(source)
	return string(code), true, err
}

// fakeCUDA compiles for an architecture. One that NVRTC does not know gives PTX.
func fakeCUDA(t *testing.T, architecture int) *fakeGPU {
	compiler, err := nvrtc.Load(nvrtc.Newest, nvrtc.AnyCard)
	require.NoError(t, err)
	return &fakeGPU{cpu.New(0), "cuda:0", func(source string) ([]byte, error) { return compiler.Compile(source, architecture) }}
}

func fakeOpenCL() *fakeGPU {
	return &fakeGPU{cpu.New(0), "opencl:0", func(source string) ([]byte, error) {
		clang := exec.Command("clang", "-x", "cl", "-cl-std=CL1.2", "-fsyntax-only", "-Werror", "-Wno-unused", "-")
		clang.Stdin = strings.NewReader(source)
		output, err := clang.CombinedOutput()
		return output, errors.WithMessage(err, string(output))
	}}
}

func texts(words string) family.Value { return family.Value{Texts: strings.Fields(words), List: true} }

// arguments define a block with the inputs x and w, the outputs y and bits, and the params gain, h and k.
func arguments(kind, source string, settings map[string]float64) family.Values {
	values := family.Values{
		kind + ".source": {Texts: []string{source}},
		"inputs.names":   texts("x w"), "inputs.types": texts("complex64 float32"),
		"outputs.names": texts("y bits"), "outputs.types": texts("complex64 uint8"),
		"params.names": texts("gain h k"), "params.types": texts("complex64 float32 int32"),
		"gain": family.Scalar(1 + 2i), "h": family.List(3, 4, 5), "k": family.Number(-6),
	}
	for name, value := range settings {
		values[kind+"."+name] = family.Number(value)
	}
	return values
}

func TestKernelsCompileForGPUs(t *testing.T) {
	const source = `complex turn(complex z, float by) { return z * cis(by); }
		complex z[2] = {x[-1], exp(x) / gain};
		y = w > 0.5 ? turn(z[k & 1], h[k]) * 2j : abs(x) + arg(x) + sqrt(2) + max(k, w[-k]);
		y /= 3 + z[min(abs(k), 1)];
		bits = (n & 1) << 2 | (y == x);`
	for _, gpu := range []*fakeGPU{fakeCUDA(t, 75), fakeOpenCL()} {
		for _, state := range []bool{false, true} {
			values := arguments("kernel", source, map[string]float64{"window": 3})
			if state {
				values["state.names"], values["state.types"], values["sum"] = texts("sum"), texts("complex64"), family.Number(0)
			}
			_, _, err := Define("kernel", values, gpu)
			assert.NoError(t, err, gpu.name)
		}
		_, _, err := Define("kernel", arguments("kernel", "y = x;\ny *= gian;", nil), gpu)
		assert.Regexp(t, `^line 2: .*['"]gian['"].*\n    y \*= gian;$`, err, gpu.name)
	}
}

func TestRatesStatesAndNoiseCompileForGPUs(t *testing.T) {
	const source = `count += isnan(w[1]) + branch;
		y = sqrt(x[-4]) + pow(sum, gain) * cis(0.1 * n) + complex_gaussian() + log(x * n);
		sum += gaussian() * uniform();
		bits = count + element;`
	for _, gpu := range []*fakeGPU{fakeCUDA(t, 75), fakeOpenCL()} {
		for _, group := range []string{"", "state", "element_state"} {
			text := map[string]string{"": "complex sum = 0; int count = 0;", "state": "taps[k] += x * n; flags[k]++;"}[group] + source
			values := arguments("kernel", text, map[string]float64{"decimation": 5, "interpolation": 2, "seed": 3})
			values["inputs.widths"], values["outputs.widths"] = family.List(4, 2), family.List(4, 1)
			switch group {
			case "state":
				values["state.names"], values["state.types"] = texts("count sum taps flags"), texts("uint32 complex64 complex64 uint16")
				values["count"], values["sum"], values["taps"], values["flags"] = family.Number(1), family.Number(0), family.List(1, 2), family.List(3)
			case "element_state":
				values["element_state.names"], values["element_state.types"] = texts("count sum"), texts("int16 complex64")
				values["count"], values["sum"] = family.List(1), family.List(1, 2, 3, 4)
			}
			_, _, err := Define("kernel", values, gpu)
			assert.NoError(t, err, "%s on %s", group, gpu.name)
		}
	}
}

func TestOnlyArithmeticOnTheIndexNeedsDoubles(t *testing.T) {
	for source, wide := range map[string]bool{
		"y = x * cis(0.1 * pi * w % 2)":                                                                  false,
		"y = n & 1 ? x * h[n % 3] : gain; bits = n * n % 7 == k":                                         false,
		"y = x * exp(gain * n) + sin(h[0] * (n * n)) / gain":                                             true,
		"float a[2] = {w, n * 0.1 % 1}, b[2] = {a[1] > 0, w}; y = abs(x / (gain * a[1])) + max(b[1], n)": true,
	} {
		for _, gpu := range []*fakeGPU{fakeCUDA(t, 999), fakeOpenCL()} {
			compile := gpu.compile
			gpu.compile = func(text string) ([]byte, error) {
				_, own, _ := strings.Cut(text, `"users_kernel.cu"`)
				assert.Equal(t, wide, strings.Contains(own, "f64"), source)
				return compile(text)
			}
			_, _, err := Define("kernel", arguments("kernel", source, nil), gpu)
			assert.NoError(t, err, source)
		}
	}
}

func TestOnlyTheKernelRunsOnOpenCL(t *testing.T) {
	_, _, err := Define("array_block", family.Values{}, fakeOpenCL())
	assert.ErrorContains(t, err, `cannot share the memory of opencl:0; pass device="cpu"`)
	_, _, err = Define("cuda_kernel", family.Values{}, fakeOpenCL())
	assert.ErrorContains(t, err, "it needs a CUDA device, got opencl:0")
}

const mixer = `// __global__ void old(int a) {}
__device__ float stage(float a) { return 2 * a; }
extern "C" __global__ void __launch_bounds__(128, (2)) mix(int n, unsigned char *bits, const float2 *__restrict__ x, float2 gain,
    float2 y[], const float *w /* weights, one each */, const float *h, long long first, int k) {
  extern __shared__ float sums[];
  __shared__ int fixed;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  sums[threadIdx.x] = h[2], fixed = k;
  __syncthreads();
  if (i < n) y[i] = make_float2(x[i].x * gain.y, stage(w[i]) * sums[0]), bits[i] = first + fixed;
}`

// recorder keeps the last launch.
type recorder struct {
	device.Queue
	kernel device.Kernel
	grid   device.Grid
	args   []byte
}

func (r *recorder) Launch(k device.Kernel, grid device.Grid, _ int, args []byte) {
	r.kernel, r.grid, r.args = k, grid, args
}

func TestCUDAKernelGetsItsArgumentsAndItsGrid(t *testing.T) {
	gpu := fakeCUDA(t, 999)
	for setting, groups := range map[string]int{"": 8, "blocks": 10, "items_per_block": 100} {
		settings := map[string]float64{"threads": 128, "shared_bytes": 512, setting: 10}
		twin, values, err := Define("cuda_kernel", arguments("cuda_kernel", mixer, settings), gpu)
		require.NoError(t, err)
		recipe, err := twin.Recipe(family.BuildContext{Changes: values})
		require.NoError(t, err)
		queue := &recorder{}
		batch := kernel.Batch{Span: kernel.Span{Lo: 7, Hi: 1007}, In: []device.Addr{11, 12}, Out: []device.Addr{13, 14}}
		recipe.Steps[0].Shape.Form(kernel.Site{}).Call(queue, batch)

		assert.Equal(t, device.Grid{Groups: groups, Lanes: 128, Jobs: 1, SharedBytes: 512}, queue.grid)
		var words []byte
		for _, word := range []uint64{1000, 7, 11, 12, 13, 14} {
			words = binary.LittleEndian.AppendUint64(words, word)
		}
		assert.Equal(t, slices.Concat(words, kernel.F32.Encode(1, 2, 3, 4, 5, 0), kernel.I32.Encode(-6, 0)), queue.args)
		// The kernel has the one entry, and loads gain.y, h[2] and k from where they lie.
		ptx := queue.kernel.(string)
		assert.Equal(t, 1, strings.Count(ptx, ".entry"))
		for _, wanted := range []string{".entry stage(", "+52]", "+64]", "+72]"} {
			assert.Contains(t, ptx, wanted)
		}
	}
}

func TestCUDAKernelNamesItsMistakes(t *testing.T) {
	gpu := fakeCUDA(t, 90)
	_, _, err := Define("cuda_kernel", arguments("cuda_kernel", mixer, nil), gpu)
	require.NoError(t, err)
	for _, c := range []struct{ old, new, message string }{
		{"h[2]", "g[2]", `^line 8: identifier "g" is undefined\n    sums\[threadIdx.x\] = g\[2\]`},
		{"const float *w", "const int *w", `^line 3: argument of type "const float \*" is incompatible`},
		{"const float *w", "float *w", `^line 3: argument of type "const float \*" is incompatible`},
		{"int n,", "int size,", `^line 3: size is not an input`},
		{", int k)", ")", `^line 3: mix has no parameter k`},
		{"// __global__", "__global__", `or name must say which, got 2`},
	} {
		_, _, err := Define("cuda_kernel", arguments("cuda_kernel", strings.Replace(mixer, c.old, c.new, 1), nil), gpu)
		assert.Regexp(t, c.message, err)
		assert.ErrorAs(t, err, new(family.BadArgument))
	}
	for message, settings := range map[string]map[string]float64{
		"threads must be a whole number from 1 to 1024, got 2048": {"threads": 2048},
		"give blocks or items_per_block, not both":                {"blocks": 1, "items_per_block": 1},
	} {
		_, _, err := Define("cuda_kernel", arguments("cuda_kernel", mixer, settings), gpu)
		assert.EqualError(t, err, message)
	}
	values := arguments("cuda_kernel", strings.TrimPrefix(mixer, "//"), nil)
	values["cuda_kernel.name"] = texts("mix")
	_, _, err = Define("cuda_kernel", values, gpu)
	assert.NoError(t, err)
}

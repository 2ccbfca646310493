package engine

import (
	"embed"
	"fmt"
	"io/fs"
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/backend"
	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/report"
	"gocuda/engine/shape"
)

//go:embed shape/*.cu
var shapeFiles embed.FS

func ripple(count int) family.Value {
	taps := make([]float64, count)
	for i := range taps {
		taps[i] = math.Sin(float64(i*i+1)) / math.Sqrt(float64(count))
	}
	return list(taps...)
}

// Only a rewrite makes a shape.Spectrum, so a family of these tests' own stands for the blocks that it replaces.
var _ = family.Register(family.Family{
	Stock:    "fft.spectrum",
	Variants: family.Only(kernel.CF32, kernel.F32),
	Build: func(b *family.Builder) {
		const size, rows = 512, 45
		b.Decimate(rows)
		spectrum := shape.Spectrum{FFT: shape.FFT{Size: size, Forward: true}, Detector: shape.Magnitude(), Rows: rows}
		b.Output(b.Apply(spectrum, b.Out, b.Input(b.In, size)), size)
	},
})

// polar is a block with a polar code that freezes the places with more than one zero in their index. A simulator takes
// long over each bit of information.
func polar(name string, size, paths int, systematic float64) example {
	var frozen []float64
	for place := range size {
		if bits.OnesCount(uint(size-1-place)) > 1 {
			frozen = append(frozen, float64(place))
		}
	}
	arguments := family.Values{
		"kind": {Texts: []string{"polar"}}, "frame_size": number(1), "input_item_size": number(1), "output_item_size": number(1),
		"block_size": number(float64(size)), "frozen_bit_positions": list(frozen...), "systematic": number(systematic),
	}
	if name == "decoder" {
		arguments["input_item_size"], arguments["max_list_size"] = number(4), number(float64(paths))
	}
	return example{name, arguments}
}

// ldpc returns the decoder of a code that has no circulants. Its checks have about so many ones each.
func ldpc(columns, checks, weight int) example {
	var weights, ones []float64
	random := rand.New(rand.NewSource(1))
	for check := range checks {
		row := random.Perm(columns)[:weight+check%2]
		slices.Sort(row)
		for _, column := range row {
			ones = append(ones, float64(column))
		}
		weights = append(weights, float64(len(row)))
	}
	return example{"decoder", family.Values{
		"kind": {Texts: []string{"ldpc"}}, "frame_size": number(1), "input_item_size": number(4), "output_item_size": number(1),
		"word_symbols": number(float64(columns)), "check_weights": list(weights...), "check_columns": list(ones...),
		"information_columns": list(ones[:columns/2]...), "max_iterations": number(2),
	}}
}

// tuned are examples that reach the layouts which no twin's usual arguments do.
var tuned = []example{
	{"fir_filter_ccf", family.Values{"decimation": number(5), "taps": ripple(53)}},
	{"fir_filter_ccc", family.Values{"decimation": number(1), "taps": ripple(700)}},
	{"interp_fir_filter_fff", family.Values{"interpolation": number(3), "taps": ripple(20)}},
	{"fft_vcc", family.Values{"fft_size": number(1024), "forward": number(1), "window": list()}},
	{"fft_vcc", family.Values{"fft_size": number(60), "forward": number(0), "window": list()}},
	{"iir_filter_ffd", family.Values{"fftaps": list(0.01, 0.02), "fbtaps": list(1, 1.8, -0.81)}},
	{"moving_average_ff", family.Values{"length": number(7000), "scale": number(0.01)}},
	{"integrate_ff", family.Values{"decim": number(100)}},
	{"pfb_channelizer_ccf", family.Values{"numchans": number(12), "taps": ripple(100), "oversample_rate": number(2)}},
	{"agc_cc", nil},
	{"reed_solomon_decoder", family.Values{"depth": number(2)}},
	{"dvb_bch_decoder", family.Values{"framesize": number(0), "rate": number(0)}},
	polar("encoder", 512, 1, 1), polar("decoder", 512, 1, 0), polar("decoder", 8192, 1, 1),
	polar("decoder", 1024, 3, 0), polar("decoder", 4096, 2, 0),
	ldpc(2000, 1000, 5), ldpc(600, 10, 60),
	{"dvb_ldpc_decoder", family.Values{"framesize": number(0), "rate": number(6), "max_iterations": number(2)}},
	{"multiply_matrix_cc", family.Values{"entries": ripple(9 * 19), "rows": number(9)}},
	{"correlator", family.Values{"inputs": number(20), "vlen": number(3), "length": number(170)}},
}

// joints returns one of each, laid out for a GPU. It takes a flowgraph to run them, so Python's tests do that.
func joints() []kernel.Joint {
	gpu := new(fakeGPU).Info()
	return []kernel.Joint{
		&shape.Bank{Site: kernel.Site{Device: gpu, In: []kernel.Type{kernel.CF32}, Out: kernel.CF32}, Members: 64},
		&shape.Bank{Site: kernel.Site{Device: gpu, In: []kernel.Type{kernel.I16}, Out: kernel.F32}, Members: 3},
		&shape.Pairs{Device: gpu, Correlation: shape.Correlation{Antennas: 70, Bins: 3, Length: 5000}},
		&shape.Beams{Device: gpu, Sample: kernel.CF32, Rows: 64, Columns: 64},
	}
}

var (
	fileStart = regexp.MustCompile(`(?m)^#line 1 "`)
	isTiled   = regexp.MustCompile(`(?m)^STAGE|BARRIER;`)
)

// traits returns the shapes of an example, and those of its files that define a STAGE or wait at a barrier.
func (e example) traits(t *testing.T) (traits []string) {
	for _, step := range e.on(t, nil).Recipe().Steps {
		if name := fmt.Sprintf("%T", step.Shape); strings.HasPrefix(name, "shape.") {
			traits = append(traits, name)
		}
		if packets, ok := step.Shape.(shape.Packets); ok && packets.Whole {
			traits = append(traits, packets.File.Name)
		}
	}
	for _, source := range gpuSources(t, e) {
		for _, file := range fileStart.Split(source, -1) {
			if name, text, _ := strings.Cut(file, `"`); isTiled.MatchString(text) {
				traits = append(traits, name)
			}
		}
	}
	return traits
}

// everyShape returns the tuned examples, and then each twin that has a trait which none before it has.
func everyShape(t *testing.T) (examples []example) {
	var covered []string
	for _, e := range tuned {
		examples, covered = append(examples, e), append(covered, e.traits(t)...)
	}
	for _, f := range family.Families() {
		if f.Build == nil {
			continue
		}
		twin := family.Twin{Family: f, Variant: f.Variants[0]}
		e := example{twin.Name(), anyArguments(twin)}
		if traits := e.traits(t); slices.ContainsFunc(traits, func(trait string) bool { return !slices.Contains(covered, trait) }) {
			examples, covered = append(examples, e), append(covered, traits...)
		}
	}
	for _, joint := range joints() {
		for _, k := range joint.Kernels() {
			for _, file := range fileStart.Split(plan.Standalone(k), -1) {
				name, _, _ := strings.Cut(file, `"`)
				covered = append(covered, name)
			}
		}
	}
	paths, _ := fs.Glob(shapeFiles, "shape/*")
	for _, path := range paths {
		text, _ := shapeFiles.ReadFile(path)
		if strings.Contains(string(text), "BARRIER;") {
			assert.Contains(t, covered, strings.TrimPrefix(path, "shape/"), "add an example to tuned")
		}
	}
	return examples
}

// lengthTags cuts the inputs of a block of packets into some, under each key that it has been given.
func lengthTags(r *family.Recipe, inputs []*wire) (tags []family.Incoming) {
	for port, w := range inputs {
		for offset, length := int64(0), int64(1); r.Framing.Next != nil && offset < w.written; offset, length = offset+length, length*7%1001 {
			for _, value := range r.Values {
				for _, key := range value.Texts {
					tags = append(tags, family.Incoming{Port: port, Offset: offset, Key: key, Made: &family.Label{Value: length}})
				}
			}
		}
	}
	return tags
}

// run returns the elements that an example makes of a few bands' worth of noise, or else the state that it ends in.
func (e example) run(t *testing.T, d device.Device) (results [][]complex128) {
	const elements = 24_000
	r, b := newRig(t, ""), e.on(t, d)
	var inputs []*wire
	ports := b.Recipe().Inputs.Ports
	signal, tags := e.signal(t)
	for _, port := range ports {
		w := r.wire(port.Bytes())
		w.written, inputs = kernel.CeilDiv(elements, port.Width*int64(len(ports))), append(inputs, w)
		values := make([]complex128, w.written*port.Width)
		for i := range values {
			if values[i] = complex(r.random.NormFloat64(), r.random.NormFloat64()); port.Type.Integer() {
				values[i] = complex(float64(r.random.Intn(2)), 0)
			}
		}
		// A pause takes a long filter through its second round.
		if strings.HasPrefix(e.name, "fir_filter") {
			clear(values[elements/2 : elements*3/4])
		}
		if signal != nil {
			w.written, values = int64(len(signal)), signal
		}
		copy(w.memory, port.Type.Encode(values...))
	}
	p := r.place(b, inputs...)
	p.tags = append(tags, lengthTags(b.Recipe(), inputs)...)
	r.start()
	if r.largest = elements; len(p.outputs) > 0 {
		r.largest = int(kernel.CeilDiv(elements, b.Recipe().Outputs.Ports[0].Width))
	}
	// A source, or a block that ends by itself, gets one call.
	for r.step(p) && len(inputs) > 0 && b.Recipe().Rate.End == family.Never {
	}
	p.Stop()
	for i, out := range p.outputs {
		results = append(results, b.Recipe().Outputs.Ports[i].Type.Decode(out.memory[:out.written*out.bytes]))
	}
	if results == nil {
		var state []byte
		for step := range b.Recipe().Steps {
			state = append(state, b.core.State(step)...)
		}
		results = append(results, kernel.U8.Decode(state))
	}
	return results
}

// assertEveryShapeAgreesWithTheCPU also gives a check each example's plan.
func assertEveryShapeAgreesWithTheCPU(t *testing.T, d device.Device, check func(t *testing.T, plan string)) {
	for _, e := range everyShape(t) {
		t.Run(e.name, func(t *testing.T) {
			want, got := e.run(t, cpu.New(0)), e.run(t, d)
			plans := report.Plans()
			check(t, plans[len(plans)-1].String())
			for port := range want {
				require.NotEmpty(t, want[port])
				require.Len(t, got[port], len(want[port]))
				for i, value := range want[port] {
					if !(cmplx.Abs(got[port][i]-value) <= 1e-4*max(cmplx.Abs(value), 1)) {
						require.Failf(t, "samples differ", "element %d of output %d is %v, not %v", i, port, got[port][i], value)
					}
				}
			}
		})
	}
}

func TestEveryShapeRunsOnOpenCL(t *testing.T) {
	d, err := backend.Open("opencl")
	if err != nil && os.Getenv("GOCUDA_DEVICE") != "opencl" {
		t.Skip(err)
	}
	require.NoError(t, err)
	require.Greater(t, d.Info().MaxLanes, 1)
	assertEveryShapeAgreesWithTheCPU(t, d, func(t *testing.T, plan string) {
		assert.NotContains(t, strings.ReplaceAll(plan, "because it needs clFFT", ""), "because")
	})
}

// The Python tests check the shapes on CUDA. This is a short way through all of them, for tools/kit/sanitize.
func TestEveryShapeRunsOnCUDA(t *testing.T) {
	if os.Getenv("GOCUDA_DEVICE") != "cuda" {
		t.Skip("GOCUDA_DEVICE is not cuda")
	}
	d, err := backend.Open("cuda")
	require.NoError(t, err)
	assertEveryShapeAgreesWithTheCPU(t, d, func(t *testing.T, plan string) { assert.NotContains(t, plan, "because") })
}

// unfitGPU has memory, and is unfit for all else.
type unfitGPU struct{ fakeGPU }

func (*unfitGPU) Compile(string) (device.Kernel, bool, error) {
	return nil, false, device.Unfit("it is unfit")
}
func (*unfitGPU) PrepareFFT(device.FFT) error { return device.Unfit("it is unfit") }

func TestEveryShapeGoesToTheCPUIfItMust(t *testing.T) {
	assertEveryShapeAgreesWithTheCPU(t, &unfitGPU{fakeGPU{Device: cpu.New(1)}}, func(t *testing.T, plan string) {
		assert.Contains(t, plan, "on the CPU, because it is unfit")
	})
}

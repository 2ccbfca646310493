package engine

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/block"
	"gocuda/engine/device/cpu"
)

func gauge(r *rig, p *part, name string) float64 {
	value, err := p.Get(name)
	require.NoError(r, err)
	return real(value.Numbers[0])
}

// latch returns a threshold that has gone high, and the block after it, which has seen only some of its items.
func latch(r *rig) (threshold, after *part) {
	x := make([]float32, 1000)
	x[0] = 2
	threshold = r.add("threshold_ff", block.Values{"lo": number(-1), "hi": number(1)}, r.source(x))
	after = r.add("multiply_const_ff", block.Values{"k": number(1)}, threshold.out())
	r.start()
	for r.step(threshold) {
	}
	r.largest = 10
	r.step(after)
	return threshold, after
}

func TestAGetterLeavesAloneTheStateThatEarlierItemsNeed(t *testing.T) {
	everyWay(t, func(r *rig) {
		threshold, after := latch(r)
		require.NoError(r, threshold.Set(block.Values{"initial_state": number(0)}))
		assert.Zero(r, gauge(r, threshold, "initial_state"))
		threshold.inputs[0].written *= 2
		r.drain()
		for i, y := range after.out().floats() {
			require.Equal(r, i < 1000, y == 1, "item %d", i)
		}
	})
}

func TestAGetterAnswersWhileALaterBlockOfItsStageRunsOn(t *testing.T) {
	everyWay(t, func(r *rig) {
		threshold, _ := latch(r)
		threshold.Stop()
		assert.EqualValues(r, 1, gauge(r, threshold, "initial_state"))
	})
}

func TestChangesInFrontOfAPauseDoNotPileUp(t *testing.T) {
	r := newRig(t, "")
	source := r.add("null_source", block.Values{"sizeof_stream_item": number(8)})
	gain := r.add("multiply_const_vff", block.Values{"k": list(1, 1)}, source.out())
	pause := r.add("copy", block.Values{"itemsize": number(8)}, gain.out())
	require.NoError(t, pause.Set(block.Values{"enabled": number(0)}))
	r.start()
	r.largest = 10
	before, most := ReadStats().DeviceBytes, 0
	for k := range 5000 {
		require.NoError(t, gain.Set(block.Values{"k": list(1, float64(k))}))
		for _, p := range r.parts {
			require.True(t, r.step(p))
		}
		most = max(most, len(gain.running().renewals))
	}
	assert.Less(t, most, 1000)
	gain.running().island.afterAdvancing(func() {})
	assert.Less(t, ReadStats().DeviceBytes-before, int64(1000*256))
}

// skeleton describes all of a recipe that the engine takes from the first of a run.
func skeleton(r *block.Recipe) (parts []string) {
	add := func(facts ...any) { parts = append(parts, fmt.Sprintln(facts...)) }
	add(r.Inputs, r.Outputs, r.Kept, r.Pace.Multiple, r.Pace.Fixed, r.Survey.Slots, len(r.Survey.Watches), r.Tags.Reads())
	if r.Pace.Fixed {
		add(r.Pace.In, r.Pace.Out, r.Pace.End)
	}
	isl := &island{info: new(paperGPU).Info()}
	for _, step := range r.Steps {
		form := isl.form(step)
		add(step.In, step.Out, form.Alone(), form.Inline != nil)
		if form.Inline != nil {
			add(form.Inline.Expr, form.Inline.Pointwise, form.Defines, form.Files)
			for _, field := range form.Fields {
				field.Data = nil
				add(field)
			}
		}
	}
	return parts
}

func TestNoSetterChangesWhatIsPlannedOrCompiledOnce(t *testing.T) {
	eachTwin(func(twin block.Twin) {
		for _, p := range twin.Params {
			if p.Set == "" || p.Type == block.Object || p.Type == block.Text {
				continue
			}
			for _, value := range []block.Value{number(0), number(1), number(2), number(0.25), number(100), list(1), list(0, 1), list(3, 2, 1, 0), ripple(99)} {
				b := example{twin.Name(), anyArguments(twin)}.on(t, nil)
				require.NoError(t, b.Wire(len(b.recipe.Inputs.Ports), len(b.recipe.Outputs.Ports)))
				if before := b.Recipe(); b.Set(block.Values{p.Name: value}) == nil {
					after := *b.Recipe()
					if p.Set == twin.Inherits.Setter {
						after.Pace.In = before.Pace.In
					}
					assert.Equal(t, skeleton(before), skeleton(&after), "%s: %s = %v", twin.Name(), p.Name, value.Numbers)
				}
			}
		}
	})
}

// A step that nothing asks for would never run, and so would keep all of its input for ever.
func TestEveryStepLeadsToAnOutputOrIsKept(t *testing.T) {
	eachTwin(func(twin block.Twin) {
		b := example{twin.Name(), anyArguments(twin)}.on(t, nil)
		inputs, outputs := b.recipe.Inputs, b.recipe.Outputs
		for more := range 4 * 4 {
			if b.Wire(inputs.Min+more/4, outputs.Min+more%4) != nil || b.recipe.Wiring == (block.Wiring{}) {
				continue
			}
			r := b.Recipe()
			wanted := make([]bool, len(r.Steps))
			for _, port := range r.Outputs.Ports {
				if r.Host.Move == nil {
					assert.False(t, port.Port || wanted[port.Index], "an output of %s has no step of its own", twin.Name())
					wanted[port.Index] = true
				}
			}
			for _, port := range r.Kept {
				wanted[port.Index] = true
			}
			for i := len(r.Steps) - 1; i >= 0; i-- {
				assert.True(t, wanted[i], "step %d of %s with %+v", i, twin.Name(), r.Wiring)
				for _, in := range r.Steps[i].In {
					if !in.Port {
						wanted[in.Index] = true
					}
				}
			}
		}
	})
}

// liveTwins are twins of float streams, each with its fixed arguments and what draws those that setters change.
var liveTwins = []struct {
	name  string
	fixed block.Values
	live  func(r *rig) block.Values
}{
	{"multiply_const_ff", nil, func(r *rig) block.Values { return block.Values{"k": r.upTo(3)} }},
	{"copy", floatItems, func(r *rig) block.Values { return block.Values{"enabled": number(float64(min(r.random.Intn(4), 1)))} }},
	{"delay", floatItems, func(r *rig) block.Values { return block.Values{"delay": r.upTo(3000)} }},
	{"keep_one_in_n", floatItems, func(r *rig) block.Values { return block.Values{"n": r.upTo(3)} }},
	{"repeat", floatItems, func(r *rig) block.Values { return block.Values{"repeat": r.upTo(2)} }},
	{"fir_filter_fff", block.Values{"decimation": number(2)}, func(r *rig) block.Values {
		return block.Values{"taps": list(r.taps(1 + r.random.Intn(40))...)}
	}},
	{"moving_average_ff", block.Values{"scale": number(0.01)}, func(r *rig) block.Values { return block.Values{"length": r.upTo(100)} }},
	{"iir_filter_ffd", nil, func(r *rig) block.Values {
		return block.Values{"fftaps": list(r.taps(3)...), "fbtaps": list(1, r.random.Float64()/2)}
	}},
}

var floatItems = block.Values{"itemsize": number(4)}

func (r *rig) upTo(most int) block.Value { return number(float64(1 + r.random.Intn(most))) }

// meddledRow runs a random row whose blocks lag each other, and are changed between any two calls.
func meddledRow(t *testing.T, seed int64, debug string) []float32 {
	r, d := newRig(t, debug), &tardyDevice{Device: cpu.New(0)}
	r.random.Seed(seed)
	w, kinds := r.source(r.noise(100_000)), r.random.Perm(len(liveTwins))[:4]
	for _, kind := range kinds {
		arguments := liveTwins[kind].live(r)
		maps.Copy(arguments, liveTwins[kind].fixed)
		w = r.place(example{liveTwins[kind].name, arguments}.on(t, d), w).out()
	}
	r.start()
	r.step(r.parts[0])
	// Windows follow the clock, and siblings the plan. Without them, each change falls on the same item in every run.
	for _, n := range r.parts[0].running().island.nodes {
		n.sibling, n.outputs[0].window.floor = false, 1<<20
	}
	for range 1000 {
		i := r.random.Intn(len(kinds))
		if r.largest = 1 << r.random.Intn(13); r.random.Intn(5) > 0 {
			r.step(r.parts[i])
		} else {
			require.NoError(t, r.parts[i].Set(liveTwins[kinds[i]].live(r)))
		}
	}
	r.largest = 3000
	r.drain()
	require.Greater(t, w.written, int64(1000))
	return w.floats()
}

func TestFusionChangesNoSampleHoweverBlocksLagAndChange(t *testing.T) {
	for seed := range int64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { assertClose(t, meddledRow(t, seed, "nofuse"), meddledRow(t, seed, "")) })
	}
}

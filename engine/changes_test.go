package engine

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/report"
)

func gauge(r *rig, p *part, name string) float64 {
	value, err := p.Get(name)
	require.NoError(r, err)
	return real(value.Numbers()[0])
}

// latch returns a threshold that has gone high, and the block after it, which has seen only some of its items.
func latch(r *rig) (threshold, after *part) {
	x := make([]float32, 1000)
	x[0] = 2
	threshold = r.add("threshold_ff", family.Values{"lo": number(-1), "hi": number(1)}, r.source(x))
	after = r.add("multiply_const_ff", family.Values{"k": number(1)}, threshold.out())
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
		require.NoError(r, threshold.Set(family.Values{"initial_state": number(0)}))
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
	source := r.add("null_source", family.Values{"sizeof_stream_item": number(8)})
	gain := r.add("multiply_const_vff", family.Values{"k": list(1, 1)}, source.out())
	pause := r.add("copy", family.Values{"itemsize": number(8)}, gain.out())
	require.NoError(t, pause.Set(family.Values{"enabled": number(0)}))
	r.start()
	r.largest = 10
	before, most := report.ReadStats().DeviceBytes, 0
	for k := range 5000 {
		require.NoError(t, gain.Set(family.Values{"k": list(1, float64(k))}))
		for _, p := range r.parts {
			require.True(t, r.step(p))
		}
		most = max(most, gain.core.PendingChanges())
	}
	assert.Less(t, most, 1000)
	gain.core.State(0) // which launches all that is published
	assert.Less(t, report.ReadStats().DeviceBytes-before, int64(1000*256))
}

// skeleton describes all of a recipe that the engine takes from the first of a run.
func skeleton(r *family.Recipe) (parts []string) {
	add := func(facts ...any) { parts = append(parts, fmt.Sprintln(facts...)) }
	add(r.Inputs, r.Outputs, r.Kept, r.Rate.Multiple, r.Rate.Fixed, r.DataDependent.Slots, r.ReadBack(), r.Framing.Steps, r.Framing.Surveyed, r.Tags.Reads())
	if r.Rate.Fixed {
		add(r.Rate.In, r.Rate.Out, r.Rate.End)
	}
	for _, step := range r.Steps {
		form := step.Form(new(fakeGPU).Info())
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
	eachTwin(func(twin family.Twin) {
		for _, p := range twin.Params {
			if p.Set == "" || p.Type == family.Object || p.Type == family.Text {
				continue
			}
			for _, value := range []family.Value{number(0), number(1), number(2), number(0.25), number(100), list(1), list(0, 1), list(3, 2, 1, 0), ripple(99)} {
				b := example{twin.Name(), anyArguments(twin)}.on(t, nil)
				require.NoError(t, b.Wire(len(b.Recipe().Inputs.Ports), len(b.Recipe().Outputs.Ports)))
				if before := b.Recipe(); b.Set(family.Values{p.Name: value}) == nil {
					after := *b.Recipe()
					if p.Set == twin.Inherits.Setter {
						after.Rate.In = before.Rate.In
					}
					assert.Equal(t, skeleton(before), skeleton(&after), "%s: %s = %v", twin.Name(), p.Name, value.Numbers())
				}
			}
		}
	})
}

// A step that nothing asks for would never run, and so would keep all of its input for ever.
func TestEveryStepLeadsToAnOutputOrIsKept(t *testing.T) {
	eachTwin(func(twin family.Twin) {
		b := example{twin.Name(), anyArguments(twin)}.on(t, nil)
		inputs, outputs := b.Recipe().Inputs, b.Recipe().Outputs
		for more := range 4 * 4 {
			if b.Wire(inputs.Min+more/4, outputs.Min+more%4) != nil || b.Recipe().Wiring == (family.Wiring{}) {
				continue
			}
			r := b.Recipe()
			wanted := make([]bool, len(r.Steps))
			for _, port := range r.Outputs.Ports {
				if r.IO.Move == nil {
					assert.False(t, port.Port || wanted[port.Index], "an output of %s has no step of its own", twin.Name())
					wanted[port.Index] = true
				}
			}
			for _, step := range r.ReadBack() {
				wanted[step] = true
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
	fixed family.Values
	live  func(r *rig) family.Values
}{
	{"multiply_const_ff", nil, func(r *rig) family.Values { return family.Values{"k": r.upTo(3)} }},
	{"copy", floatItems, func(r *rig) family.Values { return family.Values{"enabled": number(float64(min(r.random.Intn(4), 1)))} }},
	{"delay", floatItems, func(r *rig) family.Values { return family.Values{"delay": r.upTo(3000)} }},
	{"keep_one_in_n", floatItems, func(r *rig) family.Values { return family.Values{"n": r.upTo(3)} }},
	{"repeat", floatItems, func(r *rig) family.Values { return family.Values{"repeat": r.upTo(2)} }},
	{"fir_filter_fff", family.Values{"decimation": number(2)}, func(r *rig) family.Values {
		return family.Values{"taps": list(r.taps(1 + r.random.Intn(40))...)}
	}},
	{"moving_average_ff", family.Values{"scale": number(0.01)}, func(r *rig) family.Values { return family.Values{"length": r.upTo(100)} }},
	{"iir_filter_ffd", nil, func(r *rig) family.Values {
		return family.Values{"fftaps": list(r.taps(3)...), "fbtaps": list(1, r.random.Float64()/2)}
	}},
}

var floatItems = family.Values{"itemsize": number(4)}

func (r *rig) upTo(most int) family.Value { return number(float64(1 + r.random.Intn(most))) }

// meddledRow runs a random chain of blocks that lag each other, with setters called between any two calls.
func meddledRow(t *testing.T, seed int64, debug string) []float32 {
	r, d := newRig(t, debug), &lazyDevice{Device: cpu.New(0)}
	r.random.Seed(seed)
	w, kinds := r.source(r.noise(100_000)), r.random.Perm(len(liveTwins))[:4]
	for _, kind := range kinds {
		arguments := liveTwins[kind].live(r)
		maps.Copy(arguments, liveTwins[kind].fixed)
		w = r.place(example{liveTwins[kind].name, arguments}.on(t, d), w).out()
	}
	// Windows follow the clock. Without them, each change falls on the same item in every run.
	r.floor = 1 << 20
	r.start()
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

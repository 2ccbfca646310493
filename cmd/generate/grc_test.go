package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/family"
)

func named(c family.Companion) family.Companion {
	c.ID, c.Label, c.Category = "mixer_xx", "Mixer", family.Filters
	return c
}

func derived(t *testing.T, c family.Companion, fam *family.Family) grcBlock {
	t.Helper()
	f, err := newDialog(named(c), fam, append(family.Families(), mixer()))
	require.NoError(t, err)
	return f.block()
}

func ids(b grcBlock) []string { return each(b.Parameters, func(p grcParameter) string { return p.ID }) }

func TestEveryStockNameHasACompanion(t *testing.T) {
	counts := map[string]int{}
	for _, f := range published(family.Families()) {
		// Companion makes a polyphase block through its wrapper.
		counts[strings.Replace(f.Stock, ".pfb.", ".pfb_", 1)] += len(f.Companions)
	}
	// One block makes both of each pair.
	counts["fft.fft_vfc"] += counts["fft.fft_vcc"]
	counts["digital.pfb_clock_sync_fff"] += counts["digital.pfb_clock_sync_ccf"]
	for name, count := range counts {
		// Stock has none for the demodulators that are named after an emission.
		assert.Equal(t, strings.HasPrefix(name, "analog.demod_"), count == 0, name)
	}
}

func TestOneLineGivesAWholeBlock(t *testing.T) {
	b := derived(t, family.Companion{}, mixer())
	assert.Equal(t, []string{"type", "gains", "bias", "order", "vlen", "device"}, ids(b))
	assert.Equal(t, []string{"complex", "float"}, b.Parameters[0].Options)
	assert.Equal(t, flowList{"complex_vector", "real_vector"}, b.Parameters[0].Attributes["gains"])
	assert.Equal(t, []grcPort{
		{Domain: "stream", Type: "${type.input}", Vlen: "${vlen}"}, {Domain: "message", ID: "cmd", Optional: true},
	}, b.Inputs)
	assert.Equal(t, []string{"${1 <= vlen <= 134217728}"}, b.Asserts)
	assert.Equal(t, "gocuda.${type.twin}(${gains}, ${bias}, ${order}, ${vlen}, device=${device})", b.Templates.Make)
	assert.Equal(t, []string{"set_mix(${gains}, ${bias})", "set_order(${order})"}, b.Templates.Callbacks)
}

func TestFixedArgumentHasNoFieldAndNoCallback(t *testing.T) {
	b := derived(t, family.Companion{
		Fields: []family.Field{{For: "bias", ID: "const"}},
		Args:   map[string]string{"order": "gr.UP", "vlen": "1"},
	}, mixer())
	assert.Equal(t, []string{"type", "gains", "const", "device"}, ids(b))
	assert.Equal(t, []string{"set_mix(${gains}, ${const})"}, b.Templates.Callbacks)
	assert.Empty(t, b.Outputs[0].Vlen)
}

func TestAListThatMayBeEmptyMayBeBlank(t *testing.T) {
	b := derived(t, family.Companion{Fields: []family.Field{{For: "gains", Default: "[]"}}}, mixer())
	assert.Contains(t, b.Templates.Make, "(${gains or []}, ")
}

func TestOptionsMayMakeTwinsOfSeveralFamilies(t *testing.T) {
	fir, err := family.Find("fir_filter_ccf")
	require.NoError(t, err)
	b := derived(t, family.Companion{
		Types:  []family.Choice{{Option: "decimate", Twin: "fir_filter_ccf"}, {Option: "mix", Twin: "mixer_ff"}},
		Fields: []family.Field{{ID: "cutoff_freq", Type: "real"}},
		Args:   map[string]string{"taps": "design(${cutoff_freq})"},
	}, fir.Family)
	assert.Equal(t, flowList{"fir_filter_ccf", "mixer_ff"}, b.Parameters[0].Attributes["twin"])
	assert.Equal(t, "Cutoff Freq", b.Parameters[2].Label)
	assert.Equal(t, []string{"set_taps(design(${cutoff_freq}))"}, b.Templates.Callbacks)
}

func TestOtherFieldsMayNameTheTwin(t *testing.T) {
	b := derived(t, family.Companion{
		Twin:   "mixer_${'cc' if in_type == 'complex' else 'ff'}",
		Fields: []family.Field{{ID: "in_type", Type: "enum", Options: []string{"complex", "float"}}},
	}, mixer())
	assert.NotContains(t, ids(b), "type")
}

func TestBadCompanionIsNamed(t *testing.T) {
	for want, companions := range map[string][]family.Companion{
		"needs an ID, a Label and a Category": {{ID: "mixer_xx"}},
		"is declared twice":                   {named(family.Companion{}), named(family.Companion{})},
		`Args has "gain"`:                     {named(family.Companion{Args: map[string]string{"gain": "1"}})},
		`no field for "gain"`:                 {named(family.Companion{Fields: []family.Field{{For: "gain"}}})},
		"needs an ID and a Type":              {named(family.Companion{Fields: []family.Field{{ID: "gain"}}})},
		`has the id "bias" twice`:             {named(family.Companion{Fields: []family.Field{{ID: "bias", Type: "int"}}})},
		`no twin "mixer_ii"`:                  {named(family.Companion{Types: []family.Choice{{Twin: "mixer_ii"}}})},
	} {
		fam := mixer()
		fam.Companions = companions
		_, err := grcBlocks([]*family.Family{fam})
		require.ErrorContains(t, err, `blocks.mixer: Companion "mixer_xx"`)
		require.ErrorContains(t, err, want)
	}
}

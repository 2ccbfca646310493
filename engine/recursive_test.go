package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gocuda/engine/family"
)

func iir(suffix string, forward, back family.Value) example {
	return example{"iir_filter_" + suffix, family.Values{"fftaps": forward, "fbtaps": back, "oldstyle": number(0)}}
}

func onePole(suffix string, alpha float64) example {
	return example{"single_pole_iir_filter_" + suffix, family.Values{"alpha": number(alpha)}}
}

var usualRecursive = map[string]example{
	"fourth order": iir("ffd", list(0.00482434, 0.01929737, 0.02894606, 0.01929737, 0.00482434),
		list(1, -2.36951301, 2.31398841, -1.05466541, 0.18737949)),
	"de-emphasis":      iir("ffd", list(0.1226, 0.1226), list(1, -0.7548)),
	"DC blocker":       iir("ccd", list(1, -1), list(1, -0.999)),
	"resonator":        iir("ffd", list(1e-3), list(1, -1.9087, 0.998)),
	"notch":            iir("ffd", list(1, -1.9, 1), list(1, -1.881, 0.9801)),
	"one pole":         onePole("ff", 0.125),
	"one slow pole":    onePole("cc", 1e-6),
	"alpha at its top": onePole("ff", 1),
	"alpha of zero":    onePole("ff", 0),
}

var delicateRecursive = map[string]example{
	"unstable":         iir("ffd", list(1), list(1, -1.0001)),
	"double pole at 1": iir("ffd", list(1), list(1, -2, 1)),
	"cancelled pole":   iir("ffd", list(1, -0.999), list(1, -1.499, 0.4995)),
	"integrator":       iir("ffd", list(1), list(1, -1)),
	"leaky integrator": iir("ffd", list(1), list(1, -0.999)),
	"oscillator":       iir("ffd", list(1e-3), list(1, -1.5, 1)),
	"pre-emphasis":     iir("ffd", list(26.6, -24.8), list(1, 0.79)),
	"tiny gain":        iir("ffd", list(1e-30), list(1, -0.5)),
	"huge gain":        iir("ffd", list(1e30), list(1, -0.5)),
	"a wrapped step":   {"rms_ff", family.Values{"alpha": number(0.1)}},
	"complex taps":     iir("ccz", list(1), list(1, -0.5)),
}

func TestOnlyAWellConditionedFilterTakesOnePass(t *testing.T) {
	onePass := func(e example) bool { return strings.Contains(strings.Join(gpuSources(t, e), ""), `"scan_blocks.cu"`) }
	for name, e := range usualRecursive {
		assert.True(t, onePass(e), name)
	}
	for name, e := range delicateRecursive {
		assert.False(t, onePass(e), name)
	}
}

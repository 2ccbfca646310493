package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// mixer is a family with one of each kind of parameter.
func mixer() *family.Family {
	return &family.Family{
		Stock:    "blocks.mixer",
		Doc:      "Mixes.\n\n\ty = x",
		Variants: family.Suffixes("cc=vcc ff"),
		Params: []family.Param{
			{Name: "gains", Type: family.In, Length: &family.Range{Max: 8}, Get: "gains", Set: "set_mix", Doc: "Gains."},
			{Name: "bias", Type: kernel.F32, Default: 1e6, Set: "set_mix", SetArg: "b", Doc: "A bias."},
			{
				Name: "order", Type: kernel.I32, Default: 8, Get: "order", Set: "set_order", SetReports: true,
				Enum: &family.Enum{Class: "gr.order_t", First: 7, Members: []string{"UP", "DOWN"}}, Doc: "An order.",
			},
			family.Vlen,
		},
		Presets:  []family.Preset{{Suffix: "_up", Fixed: map[string]any{"order": 7}}},
		Messages: map[string]func(family.Message) ([]family.Change, error){"cmd": nil},
		Build:    func(*family.Builder) {},
	}
}

func TestPythonClass(t *testing.T) {
	files := pythonPackage([]*family.Family{mixer()})
	for _, want := range []string{
		"from gnuradio import gr\n",
		"class mixer_cc(Twin):\n    \"\"\"Mixes.\n\n        y = x\n",
		`stock: ClassVar[str] = "blocks.mixer_cc"`,
		"gains: Sequence[complex] | NDArray[Any],\n        bias: float = 1e6,\n        order: gr.order_t = gr.DOWN,",
		`super().__init__(device, gains=gains, bias=bias, order=order, vlen=vlen)`,
		`return self._get_list("gains", float)`,
		`return gr.order_t(self._get("order", int))`,
		`self._set(gains=gains, bias=b)`,
		`return self._try_set(order=order)`,
		"class mixer_cc_up(mixer_cc):",
		`super().__init__(gains, bias, gr.UP, vlen, device=device)`,
		"mixer_vcc = mixer_cc\n",
	} {
		assert.Contains(t, files[pythonFolder+"blocks.py"], want)
	}
	assert.Contains(t, files[pythonFolder+"__init__.py"], `"mixer_vcc",`)
	assert.Contains(t, files[twinIndexFile], `"mixer_vcc": "blocks.mixer_cc",`)
	assert.Contains(t, files[twinIndexFile], `"mixer_cc_up": "blocks.mixer_cc_up",`)
}

func TestHierBlockIsDocumentedButHasNoClass(t *testing.T) {
	hier := mixer()
	hier.Build = nil
	assert.NotContains(t, pythonPackage([]*family.Family{hier}), pythonFolder+"blocks.py")
	assert.Contains(t, reference([]*family.Family{hier})[referenceFolder+"blocks.md"], "gocuda.mixer_cc(gains, bias=1e6, order=gr.DOWN, vlen=1)")
}

func TestAFamilyMayHaveNoStockBlock(t *testing.T) {
	own := mixer()
	own.Stock, own.Companions = "gocuda.mixer", []family.Companion{{ID: "mixer_xx", Label: "Mixer", Category: family.Misc}}
	files, err := generate([]*family.Family{own})
	assert.NoError(t, err)
	assert.Contains(t, files[pythonFolder+"gocuda.py"], `_own: ClassVar[str] = "mixer_cc_up"`)
	assert.NotContains(t, files[pythonFolder+"gocuda.py"], "stock:")
	assert.NotContains(t, files[twinIndexFile], "mixer")
	assert.Contains(t, files[grcFolder+"gocuda_mixer_xx.block.yml"], "import gocuda\n    from gnuradio import gr\n  make:", "it imports only the module of its enumeration")
	assert.Contains(t, files[grcFolder+"gocuda_mixer_xx.block.yml"], ownNotice)
}

func TestFamiliesOfOneNameShareAHeading(t *testing.T) {
	assert.Equal(t, 1, strings.Count(reference([]*family.Family{mixer(), mixer()})[referenceFolder+"blocks.md"], "## mixer\n"))
}

func TestPythonLinesFit(t *testing.T) {
	for path, text := range pythonPackage(family.Families()) {
		for _, line := range strings.Split(text, "\n") {
			assert.True(t, fits(line, columns), "%s: %s", path, line)
		}
	}
}

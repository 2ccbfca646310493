package shape

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gocuda/engine/kernel"
)

// Bank is a kernel.Joint of tuners: filters with one input and one decimation D, each behind any mixer. Their taps and
// frequencies are free.
//
// A mixer in front of a filter is the same as one behind it, once the taps are shifted in frequency. Seen as D phases,
// the input goes through D filters that do not decimate. So each phase is transformed once for all tuners. At each bin, a
// tuner then sums D products, and it transforms back at its output rate. Blocks whose level is uneven are left to the tuners' own
// kernels, since a transform would spread the rounding of their loud samples.
type Bank struct {
	kernel.Site
	Members int
	// Parts is how many transforms a phase's taps are cut into. A member that comes to need more is left alone.
	Parts int64
}

// The kernels of a Bank.
const (
	bankLevels = iota
	bankForward
	bankProducts
)

const (
	// bankPoints is the size of its transforms, and bankSignals how many of those a group holds at once.
	bankPoints, bankSignals = 256, 16
	// partTaps is the most taps of a phase that one transform applies.
	partTaps = bankPoints / 2
	// mostSpectra bounds a tuner's spectra, and so the inputs of a block.
	mostSpectra = 4096
	// cpuSpectraBytes bounds the spectra of all tuners on a CPU. On a GPU they may take 1/spectraShare of the memory.
	cpuSpectraBytes, spectraShare = 256 << 20, 16
)

// bankTile is what one group of the products computes: so many blocks of so many tuners, in each of its vector's signals.
type bankTile struct{ tuners, blocks, vector int64 }

func (b *Bank) tile() bankTile {
	if !b.Device.Wide {
		return bankTile{min(int64(b.Members+3)/4*4, bankSignals), 1, 8}
	}
	if b.Members <= 4 {
		return bankTile{4, 8, 1}
	}
	return bankTile{8, 4, 1}
}

// Kernels implements kernel.Joint.
func (b *Bank) Kernels() (all []kernel.Standalone) {
	tile, sample, groupLanes := b.tile(), kernel.F32, 1
	if b.In[0] == kernel.CF32 {
		sample = kernel.CF32
	}
	if b.Device.Wide {
		groupLanes = 1 << (bits.Len(uint(lanes(b.Device, bankPoints))) - 1)
	}
	defines := kernel.Defines{
		"In": b.In[0].Name, "Out": b.Out.Name, "SAMPLE_PARTS": sample.Size / 4, "OUT_PARTS": b.Out.Size / 4,
		"TUNERS": tile.tuners, "BLOCKS": tile.blocks, "VECTOR": tile.vector,
	}
	for _, name := range []string{"bank_levels", "bank_forward", "bank_products"} {
		files := []kernel.File{kernels.File("fft_passes"), kernels.File("bank"), kernels.File(name)}
		all = append(all, kernel.Standalone{Files: files, Defines: defines, Lanes: groupLanes})
	}
	return all
}

// tuner is a member of a Bank, with its mixers folded into the filter's.
type tuner struct {
	FIR
	mix  kernel.Oscillator
	gain float64
	// own is what the member's own kernel costs for each output, in the units of device.Info.TransformCost.
	own float64
}

// tunerOf reads a member's shapes, of which the filter is the last. It fails if they are no tuner, as for a square wave.
func (b *Bank) tunerOf(shapes []kernel.Shape) (t tuner, ok bool) {
	t, ok = tuner{FIR: shapes[len(shapes)-1].(FIR), gain: 1}, true
	mixers := 0.0
	add := func(o kernel.Oscillator) {
		t.mix.Phase, t.mix.Step, mixers = t.mix.Phase+o.Phase, t.mix.Step+o.Step, mixers+1
	}
	if t.Mix != nil {
		add(*t.Mix)
	}
	for _, s := range shapes {
		switch mixer := s.(type) {
		case Rotate:
			add(mixer.By)
		case Wave:
			add(mixer.Phase)
			t.gain, ok = mixer.Amplitude, mixer.Tone && math.Abs(mixer.Amplitude) < maxMixerGain
		}
	}
	sample := kernel.F32
	if mixers > 0 || b.In[0] == kernel.CF32 {
		sample = kernel.CF32
	}
	direct := float64(t.Depth() * sample.Size / 4 * t.Tap.Size / 4)
	t.own = direct*min(transformCost(b.Device)/t.BreakEven(sample), 1) + float64(t.Decimation)*(mixers*mixCost+b.costs().load)
	return t, ok && t.Depth() >= 2*stretchInputs && t.Decimation*t.parts() <= mostSpectra
}

const maxMixerGain = 0x1p20

// rows returns the taps of the longest phase.
func (t tuner) rows() int64 { return kernel.CeilDiv(t.Depth(), t.Decimation) }

func (t tuner) parts() int64 { return kernel.CeilDiv(t.rows(), partTaps) }

// levelInputs returns the length of the stretches whose levels must be even: half the width of the taps' main lobe, so that
// a whole stretch lies under that.
func (t tuner) levelInputs() int64 {
	peak := cmplx.Abs(slices.MaxFunc(t.Taps, func(a, b complex128) int { return cmp.Compare(cmplx.Abs(a), cmplx.Abs(b)) }))
	if peak == 0 {
		return stretchInputs
	}
	return max(int64(gain(t.Taps)/peak)/2/stretchInputs, 1) * stretchInputs
}

// bankLayout is how some tuners' input is cut into blocks.
type bankLayout struct {
	// A block gives hop outputs, from the spectra of so many parts.
	decimation, parts, hop int64
}

func (b *Bank) layoutOf(tuners []tuner) bankLayout {
	if b.Parts > 1 {
		return bankLayout{tuners[0].Decimation, b.Parts, partTaps}
	}
	rows := slices.MaxFunc(tuners, func(a, b tuner) int { return cmp.Compare(a.rows(), b.rows()) }).rows()
	return bankLayout{tuners[0].Decimation, 1, bankPoints + 1 - rows}
}

// terms returns the products that a tuner sums at each bin.
func (l bankLayout) terms() int64 { return l.decimation * l.parts }

// bankCosts are in the units of device.Info.TransformCost: of a direct filter's load of an input, of a point of each
// transform, of a complex product, and of a launch with all that the host does for it.
type bankCosts struct{ load, forward, inverse, product, launch float64 }

// mixCost is that of shifting one sample in frequency.
const mixCost = 25

func (b *Bank) costs() bankCosts {
	if b.Device.Synchronous {
		return bankCosts{load: 25, forward: 125, inverse: 150, product: 12, launch: 1e6}
	}
	return bankCosts{load: 100, forward: 250, inverse: 100, product: 9, launch: 1e9}
}

// cost returns what so many blocks of so many tuners take, in whole tiles.
func (b *Bank) cost(l bankLayout, tuners, blocks int64) float64 {
	c, tile := b.costs(), b.tile()
	rounded := func(count, by int64) float64 { return float64(kernel.CeilDiv(count, by) * by) }
	each := float64(l.terms())*c.product + c.inverse
	return c.launch + bankPoints*rounded(blocks, tile.blocks*tile.vector)*(float64(l.decimation)*c.forward+rounded(tuners, tile.tuners)*each)
}

// fits reports whether the device has memory for the spectra of all members.
func (b *Bank) fits(l bankLayout) bool {
	return int64(b.Members)*l.spectraBytes() <= max(b.Device.Memory/spectraShare, cpuSpectraBytes)
}

// PartsFor returns the Parts that a member with some shapes needs, or 0 if it can be none.
func (b *Bank) PartsFor(shapes []kernel.Shape) int64 {
	if t, ok := b.tunerOf(shapes); ok {
		return t.parts()
	}
	return 0
}

// Pays reports whether the bank is quicker than its members' own kernels, on a fast stream's batch. Each has a list of shapes.
func (b *Bank) Pays(members [][]kernel.Shape) bool {
	var tuners []tuner
	own := 0.0
	for _, shapes := range members {
		t, _ := b.tunerOf(shapes)
		tuners, own = append(tuners, t), own+t.own
	}
	l, inputs := b.layoutOf(tuners), int64(1<<23)
	if b.Device.Synchronous {
		inputs = 1 << 19
	}
	outputs := kernel.CeilDiv(inputs, l.decimation)
	return b.fits(l) && b.cost(l, int64(b.Members), kernel.CeilDiv(outputs, l.hop)) < own*float64(outputs)
}

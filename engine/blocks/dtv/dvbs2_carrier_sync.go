package dtv

import (
	"math"
	"math/bits"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var (
	snrParam       = reading("snr", kernel.F64, "The latest Es/N0 in dB, from headers and pilots. It is NaN before the first frame.")
	frequencyParam = reading("frequency_offset", kernel.F64, "The latest offset of the carrier, in cycles a symbol.")
)

var _ = family.Register(family.Family{
	Stock: "gocuda.dvbs2_carrier_sync",
	Doc: `Takes the carrier off the frames of dvbs2_frame_sync_cc, and gives their data symbols with a mean energy of 1.

It has no loop. A frame's frequency is the likeliest near its tag freq_offset, given its header, its pilots, a harmonic of its
data, and the frames before it. The phase is interpolated between the pilots, or else follows that harmonic.

A frame's first symbol gets the tag snr, with Es/N0 in dB, and all other tags of the frame.`,
	Variants:   family.Suffixes("cc"),
	Params:     withMode(snrParam, frequencyParam),
	Example:    example(modeParams...),
	Companions: modeDialog("dvbs2_carrier_sync_cc", "DVB-S2 Carrier Sync"),
	Build:      buildCarrierSync,
})

const (
	// headerSegments and mostKnown count the parts in which known symbols are summed: those of a header, and of a whole frame.
	headerSegments, mostKnown = 5, 28
	// The device gives the likeliest frequency in each of so many cells.
	frequencyCells = 64
	// From one frame to the next the frequency drifts by about so many cycles a symbol, or else jumps, at a cost in log-likelihood.
	usualDrift, jumpCost = 1e-5, 12
	// The noise is averaged over about noiseFrames, unless it changes by more than noiseJump times.
	noiseFrames, noiseJump = 8, 2
)

type carrierSync struct {
	*carrierTrack
	*carrierReadings
	mode              modcod
	measured, symbols family.Stream
}

// carrierTrack is what the frames so far say of the carrier.
type carrierTrack struct {
	// paths are the last frame's cells, in order. Each has the log-likelihood of the best run of frequencies that ends there.
	paths []frequencyPath
	// noise is the share of the power that is noise, as a mean over so many frames.
	noise, averaged float64
}

type carrierReadings struct{ frequency, snr float64 }

type frequencyPath struct{ frequency, score float64 }

func buildCarrierSync(b *family.Builder) {
	m, ok := modcodOf(b)
	if !ok {
		return
	}
	c := carrierSync{carrierTrack: family.PerRun(b, "track", carrierTrack{}), mode: m}
	c.carrierReadings = family.PerBlock(b, "readings", carrierReadings{snr: math.NaN()})
	h := once(b, "harmonic", m.harmonic)
	// The transform has twice as many bins as the frame has blocks, or more.
	bins := int64(2) << bits.Len64(uint64(plframe{m, true}.length()/pilotSymbols))
	defines := kernel.Defines{
		"HEADER": headerSymbols, "BLOCK": pilotSymbols, "PERIOD": pilotSpacing + pilotSymbols, "DATA": m.symbols(),
		"SEGMENTS": headerSegments, "MOST_KNOWN": mostKnown, "BINS": bins, "CELLS": frequencyCells,
		"ORDER": h.order, "WEIGHTS": len(h.weights), "RINGS_IN_ONE": ringsInOne,
	}
	args := []kernel.Arg{
		kernel.Table("headers", kernel.CF32, slices.Concat(plframe{m, false}.header(), plframe{m, true}.header())),
		kernel.Table("weights", kernel.F32, family.Reals(h.weights)),
	}
	onFrames := func(name string, last kernel.Arg) shape.Packets {
		f := shape.Func{File: kernels.File(name).After(kernels.File("carrier_sums")), Args: append(slices.Clip(args), last), Defines: defines}
		return shape.Packets{Func: f, Whole: true, Workspace: 8*(bins+mostKnown) + 4*bins, Lanes: 512}
	}
	x, reach := b.Input(b.In, 1), kernel.Integer("reach", max(h.reach(), pilotSpacing+pilotSymbols)/pilotSymbols)
	c.measured = b.AboutPackets(onFrames("measure_carrier", kernel.Float("usual_noise", h.noise)), family.Item{Type: kernel.F32, Width: 2 + 2*frequencyCells}, x)
	c.symbols = b.ForPackets(onFrames("dvbs2_carrier_sync", reach), family.Item{Type: b.Out, Width: 1}, x)
	b.Output(c.symbols, 1)
	b.FrameTagged(1, 1, lengthKey, c.enter)
	b.Report("snr", c.snr)
	b.Report("frequency_offset", c.frequency)
}

func (c carrierSync) enter(f *family.Framer, p family.Packet) {
	plain, piloted := plframe{c.mode, false}, plframe{c.mode, true}
	if p.Len() != plain.length() && p.Len() != piloted.length() {
		f.Fail("the frame at item %d must have %d symbols, or %d with pilots, got %d", p.Lo, plain.length(), piloted.length(), p.Len())
		return
	}
	pilots, rough := (p.Len()-plain.length())/pilotSymbols, math.Remainder(realTag(p, frequencyKey, 0), 1)
	f.Ask(c.measured, func(answer []byte) {
		found, gain := family.Floats(kernel.F32.Decode(answer)), 0.0
		// A frame that is too faint or too loud to measure is erased, and leaves the track as it was.
		if power := found[0]; power > 0 && !slices.ContainsFunc(found, notFinite) {
			c.frequency, c.snr = c.follow(rough, found[2:]), c.average(found[1])
			gain = 1 / math.Sqrt(power*(1-c.noise))
		}
		made := f.Add(c.symbols, c.mode.symbols(), []int64{pilots, kernel.RealDetail(c.frequency), kernel.RealDetail(gain)}, p.Span)
		tagFirst(f, p, made, frequencyKey)
		f.Tag(family.Tag{Offset: made.Lo, Key: snrKey, Value: c.snr})
	}, []int64{pilots, kernel.RealDetail(rough)}, p.Span)
}

// follow extends the paths by a frame's cells, each an offset and its log-likelihood, and returns the frequency of the best.
func (t *carrierTrack) follow(rough float64, cells []float64) float64 {
	paths, best, near := make([]frequencyPath, frequencyCells), 0, 0
	for i := range paths {
		frequency, before := rough+cells[2*i], float64(-jumpCost)
		for near < len(t.paths) && t.paths[near].frequency < frequency {
			near++
		}
		for _, path := range t.paths[max(near-2, 0):min(near+2, len(t.paths))] {
			drift := (frequency - path.frequency) / usualDrift
			before = max(before, path.score-drift*drift/2)
		}
		if paths[i] = (frequencyPath{frequency, before + cells[2*i+1]}); paths[i].score > paths[best].score {
			best = i
		}
	}
	top := paths[best]
	for i := range paths {
		paths[i].score -= top.score
	}
	t.paths = paths
	return top.frequency
}

// average takes in a frame's share of noise, and returns Es/N0, from −10 dB to 50.
func (t *carrierTrack) average(noise float64) float64 {
	if noise = min(max(noise, 1e-5), 1/1.1); noise > t.noise*noiseJump || noise < t.noise/noiseJump {
		t.averaged = 0
	}
	t.averaged = min(t.averaged+1, noiseFrames)
	t.noise += (noise - t.noise) / t.averaged
	return 10 * math.Log10(1/t.noise-1)
}

package dtv

import (
	"fmt"
	"math"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// The keys of the tags that a receiver's blocks put on a frame's first item.
const lengthKey, frequencyKey, gapKey, snrKey = "frame_len", "freq_offset", "frame_gap", "snr"

var modeParams = []family.Param{framesizeParam, rateParam, constellationParam}

func withMode(params ...family.Param) []family.Param { return slices.Concat(modeParams, params) }

var goldcodeField = family.Field{For: "goldcode", Label: "Gold Code", Hide: "part"}

func optionalGoldcode() family.Param {
	p := goldcodeParam
	p.Default = 0
	return p
}

// reading returns the parameter of a getter that moves with the stream.
func reading(name string, t kernel.Type, doc string) family.Param {
	p := family.Param{Name: name, Type: t, Default: 0, Get: name, Hidden: true, Moves: true, Doc: doc}
	if t == family.Bool {
		p.Default = false
	}
	return p
}

// modeDialog returns the Companion block of a family whose parameters are withMode.
func modeDialog(id, title string, fields ...family.Field) []family.Companion {
	fields = slices.Concat(s2FrameFields(), []family.Field{choices(constellationParam, "Constellation", s2Constellations)}, fields)
	return []family.Companion{{ID: id, Label: title, Category: family.DVBS2, Fields: fields}}
}

// once returns what the block's first recipe has computed, since every call of a getter builds another.
func once[T any](b *family.Builder, name string, compute func() T) T {
	return family.Carry(b, name, func(last T) T {
		if b.Initial() {
			return compute()
		}
		return last
	})
}

// single returns a number as a kernel's constant of single precision.
func single(x float64) string { return fmt.Sprintf("%.8ef", x) }

// frameEvery makes the block one of packets, each of so many input items, and nominally of so many outputs.
func frameEvery(b *family.Builder, items, outputs int64, enter func(*family.Framer, family.Packet)) {
	b.Frame(items, outputs, func(f *family.Framer) bool {
		end := f.Inputs[0].Next + items
		whole := f.Has(0, end)
		if whole {
			enter(f, f.Take(0, end))
		}
		return whole
	})
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// realTag returns the finite number in the tag of a key on a frame's first item, or else another.
func realTag(p family.Packet, key string, otherwise float64) float64 {
	if tag := p.Head(key); tag != nil {
		if numbers := tag.Value().Numbers(); len(numbers) == 1 && !notFinite(real(numbers[0])) {
			return real(numbers[0])
		}
	}
	return otherwise
}

// tagFirst moves a frame's tags, but for those of one key, to the first item that it has made.
func tagFirst(f *family.Framer, p family.Packet, made kernel.Span, except string) {
	for _, tag := range p.Tags {
		if tag.Key != except {
			f.Tag(tag.To(0, made.Lo))
		}
	}
}

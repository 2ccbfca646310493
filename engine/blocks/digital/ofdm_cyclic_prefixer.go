package digital

import (
	"math"
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	maxSymbol   = 1 << 20
	maxPrefixes = 1000
)

var _ = family.Register(family.Family{
	Stock: "digital.ofdm_cyclic_prefixer",
	Doc: `Puts the end of each OFDM symbol before it, and gives the symbols as a stream of samples.

With a rolloff, the first rolloff_len − 1 samples of each prefix fade in as the symbol before it fades out. With a
length tag, each packet ends in that fade, and gets its new length. Several prefix lengths take turns, also from one
packet to the next.`,
	Differs: "A tag goes once to the first sample of its symbol, and keeps its source. Stock doubles tags if it has no " +
		"length tag, and misplaces them among unequal prefixes. Symbols outside any packet are dropped, where stock ends. " +
		"A prefix longer than its symbol is refused.",
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		{Name: "input_size", Type: kernel.I32, Range: &family.Range{Min: 1, Max: maxSymbol}, Doc: "Samples in each symbol."},
		{Name: "output_size", Type: family.Object, Doc: "Samples in a symbol with its prefix, or a list of the prefixes' lengths."},
		{
			Name: "rolloff_len", Type: kernel.I32, Range: &family.Range{Min: 0, Max: maxSymbol}, Default: 0,
			Doc: "The length of the raised-cosine flank, up to that of the shortest prefix.",
		},
		{Name: "len_tag_key", Type: family.Text, Default: "", Doc: "The key of the length tags, if the symbols come in packets."},
		{Name: "prefixes", Type: kernel.I32, Length: &family.Range{Min: 0, Max: family.MaxTaps}, Hidden: true},
		{Name: "length", Type: kernel.I32, Range: &family.Range{Min: 1, Max: math.MaxInt32}, Default: 1, Hidden: true},
	},
	Example: family.Values{"prefixes": family.List(4, 4)},
	Base:    "ofdm.CyclicPrefixer",
	Companions: []family.Companion{{
		ID: "digital_ofdm_cyclic_prefixer", Label: "OFDM Cyclic Prefixer", Category: family.OFDM,
		Fields: []family.Field{
			{For: "input_size", Label: "FFT Length", Default: "fft_len"},
			{ID: "cp_len", Label: "CP Length(s)", Type: "raw", Default: "fft_len/4"},
			{For: "rolloff_len", ID: "rolloff", Label: "Rolloff"},
			{For: "len_tag_key", ID: "tagname", Label: "Length Tag Key", Default: `"frame_len"`},
		},
		Args:   map[string]string{"output_size": "${cp_len} if isinstance(${cp_len}, (tuple, list)) else ${input_size} + ${cp_len}"},
		Inputs: []family.Socket{{Vlen: "${input_size}"}},
	}},
	Build: buildCyclicPrefixer,
})

// prefixRound is one cycle through the prefix lengths: one symbol for each.
type prefixRound struct {
	// starts has each symbol's offset in the round, and then the round's length.
	starts []int64
	// flank is how many samples of a symbol overlap the next.
	flank  int64
	tables []kernel.Arg
}

func newPrefixRound(b *family.Builder) prefixRound {
	size, rolloff, prefixes := b.Int("input_size"), b.Int("rolloff_len"), family.Floats(b.List("prefixes"))
	r := prefixRound{starts: []int64{0}, flank: max(rolloff-1, 0)}
	switch {
	case len(prefixes) < 1 || len(prefixes) > maxPrefixes:
		b.Refuse("output_size must list 1 to %d prefixes, got %d", maxPrefixes, len(prefixes))
	case slices.Min(prefixes) < 0 || slices.Max(prefixes) < 1 || slices.Max(prefixes) > float64(size):
		b.Refuse("output_size must give prefixes of 0 to %d samples that are not all 0, got prefixes of %.0f", size, prefixes)
	case r.flank > 0 && float64(rolloff) > slices.Min(prefixes):
		b.Refuse("rolloff_len must be at most the shortest prefix, %.0f, got %d", slices.Min(prefixes), rolloff)
	default:
		starts, flank := []complex128{0}, make([]complex128, r.flank+1)
		for i, prefix := range prefixes {
			r.starts = append(r.starts, r.starts[i]+size+int64(prefix))
			starts = append(starts, complex(float64(r.starts[i+1]), 0))
		}
		for i := range r.flank {
			flank[i] = complex((1-math.Cos(math.Pi*float64(i+1)/float64(rolloff)))/2, 0)
		}
		r.tables = []kernel.Arg{kernel.Table("starts", kernel.I32, starts), kernel.Table("flank", kernel.F32, flank)}
	}
	return r
}

func (r prefixRound) symbols() int64 { return int64(len(r.starts) - 1) }
func (r prefixRound) length() int64  { return r.starts[r.symbols()] }

// ofdmPacket is the input items from first up to end. Its output begins at item at, with prefix number slot.
type ofdmPacket struct {
	prefixRound
	first, end, at, slot int64
}

// place returns the output at which an input item's symbol begins.
func (p ofdmPacket) place(item int64) int64 {
	k := item - p.first + p.slot
	return p.at - p.starts[p.slot] + k/p.symbols()*p.length() + p.starts[k%p.symbols()]
}

// begun returns the first input item whose symbol does not begin before an output.
func (p ofdmPacket) begun(output int64) int64 {
	place := max(output-p.at, 0) + p.starts[p.slot]
	slot, _ := slices.BinarySearch(p.starts, place%p.length())
	return min(p.first-p.slot+place/p.length()*p.symbols()+int64(slot), p.end)
}

// last returns the output at which a finite packet ends.
func (p ofdmPacket) last() int64 {
	if p.end == p.first {
		return p.at
	}
	return p.place(p.end) + p.flank
}

func buildCyclicPrefixer(b *family.Builder) {
	size, key := b.Int("input_size"), b.Text("len_tag_key")
	p := family.Carry(b, "packet", func(last ofdmPacket) ofdmPacket {
		next := ofdmPacket{prefixRound: last.prefixRound, first: b.Start.Consumed(0), at: b.Start.Ticks}
		switch {
		case b.Initial():
			next.prefixRound = newPrefixRound(b)
		case b.Changed("length") && next.first < last.end:
			return last // a length tag inside a packet
		default:
			next.slot = (last.slot + last.begun(last.at+b.SinceChange.Ticks) - last.first) % last.symbols()
		}
		if next.end = next.first; key == "" {
			next.end = family.Never
		} else if b.Changed("length") {
			next.end += b.Int("length")
			b.Tag(family.Tag{Key: key, Value: next.last() - next.at})
		}
		return next
	})
	if p.tables == nil {
		return
	}

	required, last := p.begun, family.Never
	if key != "" {
		b.OnTag(key, func(length family.Value) family.Values { return family.Values{"length": length} })
		// A packet waits for its last symbol, so that none is output in part.
		required, last = func(int64) int64 { return p.end }, p.last()
	}
	b.Rate = family.Varying(p.symbols(), p.length(), func(_ int, ticks int64) int64 {
		if ticks > last {
			return family.Never
		}
		return required(ticks)
	})
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		if tag.Offset >= p.end || key != "" && tag.Key == key {
			return nil
		}
		return []family.Tag{tag.To(0, p.place(tag.Offset))}
	})

	// Without packets, the last run's last symbol fades into this run's first.
	x, resumed := b.Input(b.In, size), int64(0)
	if key == "" && p.flank > 0 {
		x, resumed = b.Apply(shape.PrependLastRun{Len: size}, b.In, x), 1
	}
	b.Effort = 4
	prefixer := shape.Call(kernels.File("ofdm_cyclic_prefixer"), append([]kernel.Arg{
		kernel.Integer("origin", p.at-p.starts[p.slot]), kernel.Integer("row", p.first-p.slot+resumed),
		kernel.Integer("first", p.first), kernel.Integer("end", p.end),
	}, p.tables...)...)
	prefixer.Defines = kernel.Defines{"SIZE": size, "PREFIXES": p.symbols(), "ROUND": p.length(), "FLANK": p.flank}
	footprint := func(_ int, out kernel.Span) kernel.Span {
		if out.Lo >= last {
			return kernel.Span{}
		}
		oldest := p.begun(out.Lo+1) - 1 + resumed - min(p.flank, 1)
		return kernel.Span{Lo: max(oldest, p.first), Hi: p.begun(out.Hi) + resumed}.Times(size)
	}
	b.Output(b.Apply(shape.Indexed{Func: prefixer, Footprint: footprint, Reads: 2}, b.Out, x), 1)
}

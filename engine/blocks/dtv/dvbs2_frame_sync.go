package dtv

import (
	"math/cmplx"
	"strings"
	"sync"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var lockedParam = reading("locked", family.Bool, "Whether the last header came where the frame before it ended.")

var _ = family.Register(family.Family{
	Stock: "gocuda.dvbs2_frame_sync",
	Doc: `Finds the PLFRAMEs of one mode in a stream of DVB-S2 symbols, and gives them descrambled, as a tagged stream.

The symbols may have any level, and a carrier offset of up to 4% of their rate. Each header says whether its frame has
pilots. Dummy frames and those of other modes are left out. A symbol that is not finite becomes 0, as do up to 90 that the
stream's last frame lacks.

A frame's first symbol gets the tags frame_len and freq_offset, which is in cycles a symbol. It also gets frame_gap, if
frames may have been lost before it.`,
	Variants:   family.Suffixes("cc"),
	Params:     withMode(optionalGoldcode(), lockedParam),
	Example:    example(modeParams...),
	Companions: modeDialog("dvbs2_frame_sync_cc", "DVB-S2 Frame Sync", goldcodeField),
	Build:      buildFrameSync,
})

const (
	// plsCodes counts the headers. A code is the MODCOD, a bit for short frames, and a bit for pilots.
	plsCodes = 128
	// A search takes the likeliest of every searchPlaces, which are fewer than the shortest frame has.
	searchPlaces = 2048
	// A header is tried at so many frequencies, a third of its resolution apart, and then at more around the best.
	headerBins, headerBinWidth, fineBins = 25, 1.0 / (3 * headerSymbols), 128
	// Scores are those of find_header. Noise reaches findScore less than once in 10¹⁰ symbols, and keepScore in under one header of 100.
	ownBonus, findScore, keepScore = 6, 24 + ownBonus, 9 + ownBonus
	// leastLookahead is how many guesses the device gets at once after a wrong one.
	leastLookahead = 4
	dummySlots     = 36
)

// signalled returns the frame of a code, as far as its header and its length go. A reserved MODCOD has no bits.
func signalled(code int64) plframe {
	p := plframe{modcod{frame: frame{size: normal, nLDPC: 64800}, number: code >> 2}, code&1 != 0}
	if code&2 != 0 {
		p.size, p.nLDPC = short, 16200
	}
	for _, m := range modulations {
		if p.number >= m.firstNumber && p.number < m.firstNumber+int64(len(strings.Fields(m.rates))) {
			p.bits = m.bits
		}
	}
	return p
}

// plsCode returns the code of a mode without pilots.
func (m modcod) plsCode() int64 {
	if m.size == short {
		return m.number<<2 | 2
	}
	return m.number << 2
}

// frameLengths has the symbols of each code's frame, or 0 if it is reserved.
var frameLengths = sync.OnceValue(func() (lengths [plsCodes]int64) {
	for code := range lengths {
		if p := signalled(int64(code)); p.number == 0 {
			lengths[code] = headerSymbols + dummySlots*slotSymbols
		} else if p.bits > 0 {
			lengths[code] = p.length()
		}
	}
	return lengths
})

var headerSigns = sync.OnceValue(func() kernel.Arg {
	signs := make([]complex128, headerSymbols*plsCodes)
	for code := range int64(plsCodes) {
		for k, symbol := range signalled(code).header() {
			signs[int64(k)*plsCodes+code] = symbol * cmplx.Conj([]complex128{pilot, pilot * 1i}[k%2])
		}
	}
	return kernel.Table("signs", kernel.F32, signs)
})

// frameSync follows the chain of headers, each of which says where the next is. So that the device need not wait for each
// answer, it is asked ahead on the guess that all goes on as it is. Answers to wrong guesses are ignored.
type frameSync struct {
	*headerChain
	headers, frames family.Stream
	ours            int64
	locked          *bool
}

type headerChain struct {
	// at is where the next header should be, or else where the search goes on. The places after that would be stride apart.
	at, stride int64
	following  bool
	// resume is where a search would begin if the next header were not there.
	resume int64
	// ahead counts the questions that are open, and streak the guesses that have been right in a row.
	ahead, streak int64
	// found are the frames that have yet to be given.
	found []foundFrame
	// unbroken means that no header has been missed since the last frame that was found.
	unbroken bool
}

type foundFrame struct {
	kernel.Span
	frequency float64
	afterGap  bool
}

func buildFrameSync(b *family.Builder) {
	m, ok := modcodOf(b)
	if !ok {
		return
	}
	s := frameSync{headerChain: family.PerRun(b, "chain", headerChain{stride: searchPlaces}), ours: m.plsCode(), locked: family.PerBlock(b, "locked", false)}
	x, finite := b.Input(b.In, 1), kernels.File("finite_or_zero")
	find := shape.Call(kernels.File("find_header").After(finite), headerSigns(), kernel.Integer("ours", s.ours))
	find.Defines = kernel.Defines{
		"HEADER": headerSymbols, "SOF": sofSymbols, "CODES": plsCodes, "BONUS": ownBonus, "PLACES": searchPlaces,
		"BINS": headerBins, "BIN_WIDTH": single(headerBinWidth), "FINE_BINS": fineBins,
	}
	const workspace = max(4*(3*searchPlaces+headerSymbols), 8*headerSymbols*(1+headerBins)+4*headerBins*plsCodes)
	s.headers = b.AboutPackets(shape.Packets{Func: find, Whole: true, Workspace: workspace}, family.Item{Type: kernel.F32, Width: 4}, x)
	descrambling := once(b, "descrambling", func() kernel.Arg {
		turns := append(make([]byte, headerSymbols), plScrambling(b.Int("goldcode"), plframe{m, true}.length()-headerSymbols)...)
		return kernel.Table("quarter_turns", kernel.U8, numbers(turns))
	})
	descramble := shape.Call(kernels.File("dvbs2_frame_sync").After(finite), descrambling)
	s.frames = b.ForPackets(shape.Packets{Func: descramble}, family.Item{Type: b.Out, Width: 1}, x)
	b.Output(s.frames, 1)
	b.Frame(1, 1, s.next)
	b.Report("locked", map[bool]float64{true: 1}[*s.locked])
}

func (s frameSync) next(f *family.Framer) bool {
	in := &f.Inputs[0]
	if len(s.found) > 0 {
		first := s.found[0]
		if nearlyWhole := in.Ended && first.Hi-in.Arrived <= slotSymbols; !f.Has(0, first.Hi) && !nearlyWhole {
			return false
		}
		s.give(f, first)
		s.found = s.found[1:]
		return true
	}
	f.Take(0, min(s.resume, in.Arrived))
	following, places := s.following, kernel.Span{Lo: s.at + s.ahead*s.stride}
	if places.Hi = places.Lo + searchPlaces; following {
		places.Hi = places.Lo + 1
	}
	symbols := kernel.Span{Lo: places.Lo, Hi: places.Hi + headerSymbols - 1}
	if s.ahead >= leastLookahead+s.streak || !f.Has(0, symbols.Hi) {
		return false
	}
	s.ahead++
	f.Ask(s.headers, func(answer []byte) {
		if s.ahead--; places.Lo == s.at && following == s.following {
			s.heed(family.Floats(kernel.F32.Decode(answer)))
		}
	}, nil, symbols)
	return true
}

// heed goes on from what the device has found at the present place.
func (s frameSync) heed(answer []float64) {
	start, code, frequency, score := s.at+int64(answer[0]), int64(answer[1]), answer[2], answer[3]
	length, ours, guess := frameLengths()[code], code&^1 == s.ours, s.at+s.stride
	switch {
	case s.following && score >= keepScore && length > 0 || ours && score >= findScore:
		if ours {
			s.found = append(s.found, foundFrame{kernel.Span{Lo: start, Hi: start + length}, frequency, !s.unbroken})
		}
		*s.locked, s.unbroken = s.following, true
		s.at, s.stride, s.following, s.resume = start+length, length, true, start+headerSymbols
	case s.following:
		s.at, s.stride, s.following, *s.locked, s.unbroken = s.resume, searchPlaces, false, false, false
	default:
		s.at, s.resume = guess, guess
	}
	if s.streak++; s.at != guess {
		s.streak = 0
	}
}

func (s frameSync) give(f *family.Framer, found foundFrame) {
	symbols := kernel.Span{Lo: found.Lo, Hi: min(found.Hi, f.Inputs[0].Arrived)}
	made := f.Add(s.frames, found.Len(), nil, symbols)
	for _, tag := range f.Peek(0, symbols).Tags {
		f.Tag(tag.To(0, made.Lo+tag.Offset-found.Lo))
	}
	if found.afterGap {
		f.Tag(family.Tag{Offset: made.Lo, Key: gapKey, Value: true})
	}
	f.Tag(family.Tag{Offset: made.Lo, Key: frequencyKey, Value: found.frequency})
	f.TagLength(lengthKey, made)
}

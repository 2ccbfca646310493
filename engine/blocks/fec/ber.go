package fec

import (
	"encoding/binary"
	"math"
	"sync/atomic"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// berInterval is the most bytes from one look at the rate of errors to the next.
const berInterval = 10 << 10

var _ = family.Register(family.Family{
	Stock: "fec.ber_bf",
	Doc: `Compares two streams of bytes, all 8 bits of each, and gives their rate of errors so far.

	y = log10(errors / bits)

In test mode it gives one item and ends: the rate once it has enough errors, or ber_limit once the rate is below that.`,
	Differs: "It looks at the rate when it has compared all that has come, as stock does, and also after every 10,240 bytes. It " +
		"passes on no tags, and logs nothing.",
	Variants: family.Only(kernel.U8, kernel.F32),
	Params: []family.Param{
		{Name: "test_mode", Type: family.Bool, Default: false, Doc: "Whether it gives only a final result."},
		{Name: "berminerrors", Type: kernel.I32, Default: 100, Doc: "The errors that end a test."},
		{Name: "ber_limit", Type: kernel.F32, Default: -7.0, Doc: "The logarithm of the rate below which a test ends, if it has seen an error."},
		{Name: "total_errors", Type: kernel.I64, Default: 0, Hidden: true, Get: "total_errors", Moves: true, Doc: "The errors so far."},
	},
	Companions: []family.Companion{{
		ID: "fec_ber_bf", Label: "BER", Category: family.ErrorCoding,
		Fields: []family.Field{
			{For: "test_mode", Type: "enum", Options: []string{"False", "True"}},
			{For: "berminerrors", Label: "BER Min. Errors", Hide: "part"}, {For: "ber_limit", ID: "berlimit", Label: "BER Limit", Hide: "part"},
		},
		Inputs: []family.Socket{{Label: "in0"}, {Label: "in1"}},
	}},
	Build: buildBER,
})

// tally lasts from run to run, as stock's does.
type tally struct {
	errors atomic.Int64
	bytes  int64
}

func buildBER(b *family.Builder) {
	testing, enough, limit := b.Bool("test_mode"), b.Int("berminerrors"), float32(b.Float("ber_limit"))
	total := *family.PerBlock(b, "total", &tally{})
	x := b.Inputs(b.In, 1, 2, 2)
	counts := b.AboutPackets(shape.Packets{Func: shape.Call(kernels.File("count_errors")), Whole: true}, family.Item{Type: kernel.I32, Width: 1}, x...)
	y := b.ForPackets(shape.Packets{Func: shape.Call(kernels.File("given_float"))}, family.Item{Type: b.Out, Width: 1})
	b.Output(y, 1)
	b.Gauge("total_errors", counts, func([]byte) family.Value { return family.Number(float64(total.errors.Load())) })

	over := func() bool { return testing && total.errors.Load() >= enough }
	look := func(f *family.Framer, errors, bytes int64) {
		total.bytes += bytes
		rate := float32(math.Log10(float64(total.errors.Add(errors)) / float64(8*total.bytes)))
		if testing && !over() {
			if rate >= limit || total.errors.Load() == 0 {
				return
			}
			rate = limit
			total.errors.Store(enough + 1) // as in stock
		}
		f.Add(y, 1, []int64{int64(math.Float32bits(rate))})
	}
	b.Frame(berInterval, 1, func(f *family.Framer) bool {
		if over() {
			f.Finish()
			return false
		}
		first := f.Inputs[0].Next
		if !f.BothHave(first + 1) {
			return false
		}
		next := kernel.Span{Lo: first, Hi: min((first/berInterval+1)*berInterval, f.Inputs[0].Arrived, f.Inputs[1].Arrived)}
		f.Ask(counts, func(count []byte) {
			if !over() {
				look(f, int64(binary.LittleEndian.Uint32(count)), next.Len())
			}
		}, nil, f.Take(0, next.Hi).Span, f.Take(1, next.Hi).Span)
		return true
	})
	b.Tags.Unread = 0b11
}

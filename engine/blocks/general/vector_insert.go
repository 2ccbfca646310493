package general

import (
	"math"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "blocks.vector_insert",
	Doc: `Starts each period of its output with a list, and fills the rest from its input. Tags stay on their items.

A list goes out only once the item after it has come. rewind() and set_data start a new period.`,
	Differs: "A change waits for the end of a list that has begun. " +
		"The list and the offset must be shorter than the period, which stock checks only in a debug build.",
	Variants: family.Suffixes("b c f i s"),
	Params: []family.Param{
		{Name: "data", Type: family.Out, Length: anyLength, Set: "set_data", SetArg: "set_data", Doc: "The list."},
		{Name: "periodicity", Type: kernel.I64, Range: groupLength, Doc: "Output items in each period, the list's included."},
		{Name: "offset", Type: kernel.I64, Range: &family.Range{Min: 0, Max: math.MaxInt32}, Default: 0, Doc: "Where in the first period to begin."},
		{Name: "rewind", Type: family.Bool, Default: false, Hidden: true, Doc: "Starts a new period."},
	},
	Example: family.Values{"periodicity": family.Number(100)},
	Base:    "streams.VectorInsert", Methods: []string{"rewind()"},
	Companions: []family.Companion{{
		ID: "blocks_vector_insert_x", Label: "Vector Insert", Category: family.StreamOperators,
		Fields: []family.Field{
			{For: "data", ID: "vector", Label: "Vector", Default: "0, 0, 0"},
			{For: "periodicity", ID: "period", Default: "100"},
		},
		Asserts: []string{"${len(vector) < period}", "${offset < period}"},
	}},
	Build: buildVectorInsert,
})

func buildVectorInsert(b *family.Builder) {
	listed, period, at := int64(b.Value("data").Len()), b.Int("periodicity"), b.Start.Ticks
	if listed >= period || b.Int("offset") >= period {
		b.Refuse("periodicity must be above both the length of data, %d, and offset, %d, got %d", listed, b.Int("offset"), period)
		return
	}
	phase := family.Carry(b, "phase", func(last int64) int64 {
		switch {
		case b.Initial():
			return b.Int("offset")
		case b.Changed("data") || b.Changed("rewind"):
			return 0
		}
		return (last + b.SinceChange.Ticks) % period
	})
	// Output n lies n + lead items after the start of a period whose first input is origin.
	passed, lead, before := period-listed, phase-at, int64(0)
	if at > 0 {
		before = b.Context.Previous.Rate.Required(0, at)
	}
	origin := before - max(phase-listed, 0)

	b.Rate = family.Varying(1, 1, func(_ int, ticks int64) int64 {
		if ticks <= at {
			return before
		}
		last := ticks - 1 + lead
		return origin + last/period*passed + max(last%period-listed, 0) + 1
	})
	// The item after a list is consumed when the list begins, so no change may come between them.
	b.Rate.AlignChange = func(ticks int64) int64 {
		if ticks <= at {
			return at
		}
		return ticks + max(listed-(ticks-1+lead)%period, 0)
	}
	b.MoveTags(func(tag family.Incoming) []family.Tag {
		item := tag.Offset - origin
		return []family.Tag{tag.To(0, item/passed*period+listed+item%passed-lead)}
	})
	b.Through(shape.Splice{List: b.Value("data").Data, Period: period, Stride: passed, Origin: origin, Lead: lead}, 1)
}

package run

import (
	"sort"

	"gocuda/engine/kernel"
)

// epoch is an op's form from an index on.
type epoch struct {
	from   int64
	form   *kernel.Form
	record []byte
	tables []*table
	// resetState asks for the state to be cleared before the epoch's first element.
	resetState bool
}

// epochs are those of one op, sorted by index. The last holds from its index on.
type epochs []*epoch

func (all epochs) latest() *epoch { return all[len(all)-1] }

// at returns the position of the epoch that holds at an index, or of the oldest that is left.
func (all epochs) at(index int64) int {
	return max(sort.Search(len(all), func(i int) bool { return all[i].from > index })-1, 0)
}

// within returns those in force somewhere in a span. There is at least one.
func (all epochs) within(span kernel.Span) epochs {
	return all[all.at(span.Lo) : all.at(max(span.Lo, span.Hi-1))+1]
}

// footprint is Form.Footprint across epochs. With retain, it adds the elements that later forms may ask for.
func (all epochs) footprint(port int, out kernel.Span, retain bool) (in kernel.Span) {
	for i := all.at(out.Lo); i < len(all) && all[i].from < out.Hi; i++ {
		e, part := all[i], out
		part.Lo = max(part.Lo, e.from)
		if i+1 < len(all) {
			part.Hi = min(part.Hi, all[i+1].from)
		}
		span := e.form.Footprint(port, part)
		if retain && !span.Empty() {
			span.Lo -= e.form.Retain
		}
		in = in.Union(span)
	}
	return in
}

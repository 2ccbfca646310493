package family

import (
	"maps"

	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

// Assign sets a state variable of the block's feedback loop, from its next step on. Call it before Feedback.
func (b *Builder) Assign(variable string, values ...float64) { b.assigned[variable] = values }

// Feedback adds the block's feedback loop as a step. A state variable with the name of a parameter starts from that
// parameter, follows its setter, and answers its getter. Each number of a complex parameter takes two of its elements.
func (b *Builder) Feedback(loop shape.Feedback, out kernel.Type, in ...Stream) Stream {
	return b.FeedbackAhead(loop, 0, out, in...)
}

// FeedbackAhead is Feedback for a step that also reads so many inputs after its own, which must lie within its Stride.
func (b *Builder) FeedbackAhead(loop shape.Feedback, ahead int64, out kernel.Type, in ...Stream) Stream {
	ticks := max(loop.Every, 1)
	b.recipe.feedsBack = true
	// The previous recipe's assignments are still pending if the loop took no step under it.
	loop.Assigned = Carry(b, "assigned", func(last map[string][]float64) map[string][]float64 {
		assigned := map[string][]float64{}
		if before := b.Context.At.Ticks - b.SinceChange.Ticks; kernel.CeilDiv(before+b.SinceChange.Ticks, ticks) == kernel.CeilDiv(before, ticks) {
			maps.Copy(assigned, last)
		}
		for _, v := range loop.State {
			if value, ok := b.recipe.Values[v.Name]; ok && (b.Initial() || b.Changed(v.Name)) {
				assigned[v.Name] = Floats(kernel.F32.Decode(b.variableType(v).Encode(value.Numbers()...)))
			}
		}
		maps.Copy(assigned, b.assigned)
		return assigned
	})
	result, word := b.Apply(shape.Ahead{Shape: loop, By: ahead}, out, in...), 0
	for _, v := range loop.State {
		first, count := word, max(v.Len, 1)
		word += count
		b.Gauge(v.Name, result, func(state []byte) Value {
			words := make([]byte, 4*count)
			if assigned, waiting := loop.Assigned[v.Name]; waiting {
				copy(words, kernel.F32.Encode(Reals(assigned)...))
			} else if len(state) > 4*first {
				copy(words, state[4*first:])
			}
			return Value{Type: b.variableType(v), Data: words, List: v.Len > 0}
		})
	}
	return result
}

func (b *Builder) variableType(v kernel.Variable) kernel.Type {
	if p, err := b.twin.Param(v.Name); err == nil && p.Type == kernel.CF32 {
		return kernel.CF32
	}
	return kernel.F32
}

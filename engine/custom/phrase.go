package custom

import (
	"fmt"
	"strings"

	"gocuda/engine/kernel"
)

// class is as much of a type as the translator must know. Of two operands, the higher gives the result's.
type class int

const (
	signed class = iota
	unsigned
	floating
	complexClass
)

var classOfWord = map[string]class{"unsigned": unsigned, "float": floating, "complex": complexClass}

func classOf(t kernel.Type) class {
	return map[kernel.Class]class{kernel.Real: floating, kernel.Complex: complexClass}[t.Class]
}

// widened returns the type in which a value is computed, if otherwise it is t.
func widened(t kernel.Type, v *value) kernel.Type {
	if wide, ok := map[kernel.Type]kernel.Type{kernel.F32: kernel.F64, kernel.CF32: kernel.CF64}[t]; ok && v.wide {
		return wide
	}
	return t
}

// cast converts between a type and its widened one.
func cast(to, from kernel.Type, text string) string {
	if to == from {
		return text
	}
	return fmt.Sprintf(" cast_%s_%s(%s)", to.Name, from.Name, text)
}

// phrase is translated text, and its type.
type phrase struct {
	text  string
	class class
	// depth counts the levels of arrays and pointers above the class.
	depth int
	*value
}

func (p phrase) with(text string) phrase {
	p.text = text
	return p
}

// is reports whether the phrase is one number of a class.
func (p phrase) is(c class) bool { return p.class == c && p.depth == 0 }

func (p phrase) realType() kernel.Type    { return widened(kernel.F32, p.value) }
func (p phrase) complexType() kernel.Type { return widened(kernel.CF32, p.value) }

// helper returns the name of a function of the vocabulary, in the phrase's precision.
func (p phrase) helper(name string) string {
	if p.wide {
		return widePrefix + strings.TrimPrefix(name, prefix)
	}
	return name
}

// convert returns a phrase's text with the type of another, where C would not see to that, or would compute more precisely
// than is needed.
func (t *translator) convert(p, to phrase) string {
	switch {
	case p.depth > 0 && to.depth > 0 && (p.class >= floating && p.wide) != (to.class >= floating && to.wide):
		t.complain("a number that is computed with n is a double, and its bytes cannot be read as another type")
	case p.depth > 0 || to.depth > 0 || to.class < floating:
	case p.class == complexClass && to.class == complexClass:
		return cast(to.complexType(), p.complexType(), p.text)
	case to.class == complexClass:
		p.makeReal()
		return fmt.Sprintf(" make_%s(%s, 0)", to.complexType().Name, p.text)
	case p.class == floating && !to.wide:
		return cast(kernel.F32, p.realType(), p.text)
	default:
		p.makeReal()
	}
	return p.text
}

// store is convert for a phrase that goes into the other.
func (t *translator) store(p, into phrase) string {
	if into.reads(p.value); p.depth > 0 && into.depth > 0 {
		into.tie(p.value)
	}
	return t.convert(p, into)
}

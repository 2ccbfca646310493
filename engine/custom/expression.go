package custom

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// precedence has the binary operators, from 1 for the loosest. The first two levels group to the right.
var precedence = func() map[string]int {
	levels := map[string]int{}
	for i, level := range []string{"= += -= *= /= %= &= |= ^= <<= >>=", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"} {
		for _, operator := range strings.Fields(level) {
			levels[operator] = i + 1
		}
	}
	return levels
}()

// expression translates one whose operators are all of at least some precedence.
func (t *translator) expression(least int) phrase {
	left := t.operand()
	for operator := t.peek(0); precedence[operator] >= least; operator = t.peek(0) {
		left.text += t.take()
		switch level := precedence[operator]; level {
		case precedence["="]:
			left = t.assign(left, operator, t.expression(level))
		case precedence["?"]:
			yes := t.expression(1)
			if t.peek(0) != ":" {
				t.complain("this ? has no :")
			}
			yes.text += t.take()
			no := t.expression(level)
			either := t.result(yes, no)
			left = either.with(left.text + "?" + t.store(yes, either) + ":" + t.store(no, either))
		default:
			left = t.operation(left, operator, t.expression(level+1))
		}
	}
	return left
}

// result returns a phrase, as yet without text, that follows from some others and has the highest of their types.
func (t *translator) result(operands ...phrase) phrase {
	p := phrase{value: t.value()}
	for _, operand := range operands {
		if p.reads(operand.value); operand.depth > p.depth || operand.depth == p.depth && operand.class > p.class {
			p.class, p.depth = operand.class, operand.depth
		}
	}
	return p
}

// integer returns a phrase that follows from nothing.
func (t *translator) integer(text string) phrase { return phrase{text: text, value: t.value()} }

func (t *translator) operation(left phrase, operator string, right phrase) phrase {
	level := precedence[operator]
	if level <= precedence["&&"] {
		return t.integer(left.text + operator + right.text)
	}
	p := t.result(left, right)
	switch {
	case p.depth > 0:
		// An offset leaves the precision of an array alone.
		if p = left; left.depth == 0 {
			p = right
		}
		if p.text = left.text + operator + right.text; left.depth > 0 && right.depth > 0 {
			return t.integer(p.text)
		}
	case p.class == complexClass:
		p.text = t.complexOperation(p, left, operator, right)
	case p.class == floating && operator == "%":
		p.text = fmt.Sprintf(" %s(%s,%s)", p.helper(prefix+"fmod"), t.convert(left, p), t.convert(right, p))
	case p.class == signed && strings.Contains("+-*", operator):
		// In real arithmetic, a product such as n * n must not overflow.
		if p.terms = []*value{left.value, right.value}; operator == "*" && p.real && p.grows {
			left.text = " (f64)(" + left.text + ")"
		}
		fallthrough
	default:
		p.text = t.convert(left, p) + operator + t.convert(right, p)
	}
	if level == precedence["=="] || level == precedence["<"] {
		return t.integer(p.text)
	}
	return p
}

// complexOperation returns the text of one whose result is p.
func (t *translator) complexOperation(p, left phrase, operator string, right phrase) string {
	scalar, name := phrase{class: floating, value: p.value}, p.complexType().Name
	function, leftType, rightType := map[string]string{
		"+": "add_" + name, "-": "sub_" + name, "*": "mul_" + name, "/": p.helper("quotient"), "==": p.helper("same"), "!=": "!" + p.helper("same"),
	}[operator], p, p
	switch {
	case function == "":
		return left.text + operator + right.text
	case operator == "*" && left.class != complexClass:
		function, leftType = p.helper("times"), scalar
	case operator == "*" && right.class != complexClass:
		function, rightType = p.helper("cscale"), scalar
	case operator == "/" && right.class != complexClass:
		function, rightType = p.helper("over"), scalar
	}
	return fmt.Sprintf(" %s(%s,%s)", function, t.convert(left, leftType), t.convert(right, rightType))
}

// effect matches an operator that changes a variable.
var effect = regexp.MustCompile(`\+\+|--|<<=|>>=|[^=!<>]=[^=]`)

func (t *translator) assign(left phrase, operator string, right phrase) phrase {
	if left.is(complexClass) && operator != "=" || left.is(floating) && operator == "%=" {
		if effect.MatchString(left.text) {
			t.complain("the left of this %s must change nothing itself", operator)
		}
		operator, right = "=", t.operation(left.with(strings.ReplaceAll(left.text, "\n", " ")), strings.TrimSuffix(operator, "="), right)
	}
	if left.depth > 0 && operator != "=" {
		return left.with(left.text + operator + right.text)
	}
	return left.with(left.text + operator + t.store(right, left))
}

// operand translates a value with the unary operators on either side of it.
func (t *translator) operand() (p phrase) {
	switch word := t.peek(0); {
	case slices.Contains([]string{"-", "+", "!", "~", "++", "--", "*", "&"}, word):
		space, inner := t.take(), t.operand()
		switch {
		case word == "!":
			return t.integer(space + word + inner.text)
		case word == "-" && inner.is(complexClass):
			return inner.with(space + inner.helper("times") + "(-1," + inner.text + ")")
		}
		inner.depth = max(inner.depth+map[string]int{"*": -1, "&": 1}[word], 0)
		return inner.with(space + word + inner.text)
	case word == "(" && typeWords[t.peek(1)] && t.peek(2) != "(":
		space, to := t.take(), t.typeName()
		for ; t.peek(0) == "*" || t.peek(0) == "const"; to.text += t.copy() {
			to.depth += strings.Count(t.peek(0), "*")
		}
		if t.peek(0) != ")" {
			t.take()
			t.complain("expected )")
		}
		to.text = space + to.text + t.take()
		return t.cast(t.operand(), to)
	}
	for p = t.primary(); ; {
		switch t.peek(0) {
		case "[":
			p.text, p.depth = p.text+"["+t.group("]").text+"]", max(p.depth-1, 0)
		case ".":
			p.text, p.class = p.text+t.copy(), floating
			if t.peek(0) != "re" && t.peek(0) != "im" {
				t.complain("a complex number has the parts re and im")
			}
			p.text += t.copy()
		case "++", "--":
			p.text += t.copy()
		default:
			return p
		}
	}
}

// cast converts a phrase to a type, whose text is its name.
func (t *translator) cast(p, to phrase) phrase {
	switch {
	case to.is(complexClass):
		return to.with(strings.Repeat("\n", strings.Count(to.text, "\n")) + t.store(p, to))
	case to.depth > 0 && (p.class < floating || to.class < floating):
		// It reads the same bytes as another type, whose precision therefore cannot change.
		return to.with(" (" + to.text + ")" + t.convert(p, to))
	}
	return to.with(" (" + to.text + ")" + t.store(p, to))
}

func (t *translator) primary() phrase {
	word := t.peek(0)
	number := decimal.FindStringSubmatch(word)
	switch {
	case word == "(":
		inside := t.group(")")
		return inside.with(" (" + inside.text + ")")
	case word == "{":
		return t.declared.with(t.initial(t.declared.depth))
	case word == "complex" && t.peek(1) == "(":
		z := t.typeName()
		part := phrase{class: floating, value: z.value}
		return z.with(strings.TrimSuffix(z.text, z.complexType().Name) + "make_" + z.complexType().Name +
			t.arguments(func(_ int, p phrase) string { return t.store(p, part) }))
	case typeWords[word] && t.peek(1) == "(":
		to := t.typeName()
		p := t.cast(t.primary(), to)
		return p.with(" (" + p.text + ")")
	case isName(word) && t.peek(1) == "(":
		return t.call()
	case isName(word):
		return t.variable()
	case number != nil && strings.ContainsAny(word, ".eEj"):
		return t.literal(number[1], number[2] == "j")
	case word == "true" || word == "false" || word != "" && word[0] >= '0' && word[0] <= '9':
	default:
		t.take()
		t.complain("expected a value before %s", cmp.Or(word, "the end"))
	}
	p := t.integer(t.copy())
	if strings.ContainsAny(word, "uUxX") && word != "true" {
		p.class = unsigned
	}
	return p
}

// literal translates a number that is no integer. Unless it is wide it is a float, where C would have a double.
func (t *translator) literal(digits string, imaginary bool) phrase {
	p := phrase{text: t.take(), class: floating, value: t.value()}
	if strings.ContainsAny(digits, ".eE") && !p.wide {
		digits += "f"
	}
	if imaginary {
		p.class, digits = complexClass, fmt.Sprintf("make_%s(0, %s)", p.complexType().Name, digits)
	}
	return p.with(p.text + digits)
}

func (t *translator) variable() phrase {
	name, space := t.peek(0), t.take()
	s, known := t.names[name]
	switch {
	case !known:
		return t.integer(space + prefix + name)
	case s.text == piName:
		// Each use has its own precision, as that of any number has.
		p := phrase{class: floating, value: t.value()}
		return p.with(space + map[bool]string{false: piName, true: fmt.Sprint(math.Pi)}[p.wide])
	case s.reader == "" || t.peek(0) != "[":
		if s.text == "" {
			t.complain("%s is a list, and needs an index", name)
		}
		return s.with(space + s.text)
	}
	index := t.group("]").text
	if at, err := strconv.ParseInt(strings.Join(strings.Fields(index), ""), 10, 64); err == nil && (at < s.indices.Lo || at >= s.indices.Hi) {
		t.complain("the index of %s must be from %d to %d, got %d", name, s.indices.Lo, s.indices.Hi-1, at)
	}
	return s.with(space + s.reader + index + ")")
}

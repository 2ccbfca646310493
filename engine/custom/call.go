package custom

import "strings"

// list translates the expressions between the brackets that come next.
func (t *translator) list() (phrases []phrase, space string) {
	space = t.take()
	line := t.line
	for !strings.Contains(")]}", t.peek(0)) {
		if phrases = append(phrases, t.expression(1)); t.peek(0) != "," {
			break
		}
		phrases[len(phrases)-1].text += t.take()
	}
	return phrases, space + t.close("(", ")", line)
}

// arguments translates a list, each of whose phrases a function converts.
func (t *translator) arguments(convert func(int, phrase) string) string {
	phrases, space := t.list()
	return joined(phrases, convert) + space
}

func joined(phrases []phrase, convert func(int, phrase) string) string {
	var texts []string
	for i, p := range phrases {
		texts = append(texts, convert(i, p))
	}
	return "(" + strings.Join(texts, ",") + ")"
}

func (t *translator) call() phrase {
	name, space := t.peek(0), t.take()
	known := func(name string) bool {
		_, own := t.functions[name]
		_, given := builtins[name]
		return own || given
	}
	if !known(name) && !known(strings.TrimSuffix(name, "f")) {
		t.complain("there is no function %s", name)
	} else if !known(name) {
		name = strings.TrimSuffix(name, "f")
	}
	f, own := t.functions[name]
	if !own {
		phrases, after := t.list()
		p := t.builtin(name, phrases)
		return p.with(space + p.text + after)
	}
	return f.result.with(space + prefix + name + t.arguments(func(i int, p phrase) string {
		if i >= len(f.parameters) {
			return p.text
		}
		return t.store(p, f.parameters[i])
	}))
}

// builtin translates a call of the vocabulary.
func (t *translator) builtin(name string, phrases []phrase) phrase {
	in := t.result(phrases...)
	if in.is(complexClass) && (name == "abs" || name == "exp") {
		name = "c" + name
	}
	f := builtins[name]
	if f.generic {
		return in.with(prefix + name + joined(phrases, func(_ int, p phrase) string { return t.convert(p, in) }))
	}
	in.class, in.depth = f.takes, 0
	arguments := joined(phrases, func(_ int, p phrase) string { return t.convert(p, in) })
	out := phrase{class: f.gives, value: in.value}
	if reducer, periodic := reducers[name]; periodic {
		if out.value = t.value().bounds(in.value); in.wide {
			arguments = "(" + t.convert(in.with(reducer+arguments), phrase{class: in.class, value: out.value}) + ")"
		}
	}
	return out.with(out.helper(prefix+name) + arguments)
}

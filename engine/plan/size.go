package plan

import (
	"maps"
	"regexp"
	"strings"
	"sync"

	"gocuda/engine/kernel"
)

// Everything in a kernel is inlined, so an op is compiled once for each place that reads it, and a compiler's time
// follows the size of all those copies. Sizes count arithmetic operations, roughly.
const (
	// maxSize bounds the size of a stage's inline ops. GCC takes about 1.5 s over so much, and NVRTC 1 s.
	maxSize = 4200
	// The sizes of a call of an unknown function, of a call to the maths library, and of epoch_at.
	callSize, mathsSize, lookupSize = 4, 50, 45
	// unrolled is the guess at how often an UNROLL repeats its loop.
	unrolled = 8
	// How often a stage's ops are inlined if it has no anchor, and if its Tiling does not say.
	plainCopies, usualCopies = 2, 4
)

// expansion is some code with all its calls inlined: its size, and how often it reads the op's inputs.
type expansion struct{ size, reads int }

var (
	comments   = regexp.MustCompile(`//.*|(?m)^#line.*`)
	operations = regexp.MustCompile(`\w+\(|[-+*/%<>?&|^[]`)
	inputRead  = regexp.MustCompile(`^X\d*\($`)
	mathsCall  = regexp.MustCompile(`^(__builtin_|u_)?(a?(sin|cos|tan)h?|atan2|exp|log\d*|pow)f?\($`)
)

// functionTable has the expansion of each function, by the text that starts a call of it: "cmul(".
type functionTable map[string]expansion

func (t functionTable) expand(code string) (e expansion) {
	if before, after, found := strings.Cut(code, "UNROLL"); found {
		end := statementEnd(after)
		loop, rest := t.expand(after[:end]), t.expand(before+after[end:])
		return expansion{rest.size + unrolled*loop.size, rest.reads + unrolled*loop.reads}
	}
	for _, operation := range operations.FindAllString(code, -1) {
		callee, known := t[operation]
		switch {
		case known:
			e.size, e.reads = min(e.size+callee.size, 1<<20), min(e.reads+callee.reads, 1<<10)
		case inputRead.MatchString(operation):
			e.size, e.reads = e.size+callSize, e.reads+1
		case mathsCall.MatchString(operation):
			e.size += mathsSize
		case len(operation) > 1:
			e.size += callSize
		default:
			e.size++
		}
	}
	return e
}

// statementEnd returns the length of the statement that some code starts with.
func statementEnd(code string) int {
	depth := 0
	for i, c := range code {
		switch c {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if depth == 0 && (c == ';' || c == '}') {
			return i + 1
		}
	}
	return len(code)
}

// define adds the functions of a file, each of which may call those before it.
func (t functionTable) define(file kernel.File) {
	text := comments.ReplaceAllString(file.Text, "")
	heads := functions.FindAllStringSubmatchIndex(text, -1)
	for i, head := range heads {
		end := len(text)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		t[text[head[2]:head[3]]+"("] = t.expand(text[head[1]:end])
	}
}

var preludeFunctions = sync.OnceValue(func() functionTable {
	t := functionTable{}
	for _, file := range kernel.Prelude() {
		t.define(file)
	}
	return t
})

// expansions caches the expansion of each inline form in one plan, since many are alike.
type expansions map[string]expansion

// of returns the size of one copy of an inline op, and the copies of each input that it makes.
func (known expansions) of(op *Op) expansion {
	form := op.Form
	key := form.Inline.Expr
	for _, file := range form.Files {
		key += file.Text
	}
	e, ok := known[key]
	if !ok {
		t := maps.Clone(preludeFunctions())
		for _, file := range form.Files {
			t.define(file)
		}
		e = t.expand(form.Inline.Expr)
		known[key] = e
	}
	if len(form.Fields) > 0 {
		e.size += lookupSize
	}
	// An expression that names its inputs divides its reads among them. Each X(port, n) inlines all inputs.
	if strings.Contains(form.Inline.Expr, "X0(") {
		e.reads /= len(op.In)
	} else {
		e.size += e.reads * len(op.In) * callSize
	}
	e.reads = max(e.reads, 1)
	return e
}

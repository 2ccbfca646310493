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
	// maxSize bounds what a stage's inline ops add to its loop. GCC takes about 1.5 s over so much, and NVRTC 1 s.
	maxSize = 4200
	// The sizes of a call that is not of a function in the text, of one to the maths library, and of finding an op's
	// parameters by index.
	callSize, mathsSize, lookupSize = 4, 50, 45
	// unrolled is the guess at how often an UNROLL repeats its loop.
	unrolled = 8
	// The copies of a stage's ops where it has no loop, and where its loop states no number.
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

// library has the expansion of each function, by the text that starts a call of it.
type library map[string]expansion

func (l library) expand(code string) (e expansion) {
	if before, after, found := strings.Cut(code, "UNROLL"); found {
		end := statementEnd(after)
		loop, rest := l.expand(after[:end]), l.expand(before+after[end:])
		return expansion{rest.size + unrolled*loop.size, rest.reads + unrolled*loop.reads}
	}
	for _, operation := range operations.FindAllString(code, -1) {
		callee, known := l[operation]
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
func (l library) define(file kernel.File) {
	text := comments.ReplaceAllString(file.Text, "")
	heads := functions.FindAllStringSubmatchIndex(text, -1)
	for i, head := range heads {
		end := len(text)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		l[text[head[2]:head[3]]+"("] = l.expand(text[head[1]:end])
	}
}

var preludeLibrary = sync.OnceValue(func() library {
	l := library{}
	for _, file := range kernel.Prelude() {
		l.define(file)
	}
	return l
})

// expansions remembers those of one plan's inline forms, of which many are alike.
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
		l := maps.Clone(preludeLibrary())
		for _, file := range form.Files {
			l.define(file)
		}
		e = l.expand(form.Inline.Expr)
		known[key] = e
	}
	if len(form.Fields) > 0 {
		e.size += lookupSize
	}
	// An expression that names its inputs reads each in its share of the places. One that chooses reads all in each.
	if strings.Contains(form.Inline.Expr, "X0(") {
		e.reads /= len(op.In)
	} else {
		e.size += e.reads * len(op.In) * callSize
	}
	e.reads = max(e.reads, 1)
	return e
}

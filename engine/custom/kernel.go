package custom

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/run"
	"gocuda/engine/shape"
)

// portable is a gocuda.kernel, which runs on every back end. Its source becomes a C function, body, that each step calls.
type portable struct {
	*definition
	window    int64
	tolerance float64
	// text is the translation: the builtins, the user's functions, and last the function body.
	text string
	// inside has the type in which the body sees each port, parameter and state variable.
	inside map[string]kernel.Type
}

func portableKernel(d *definition) func(*family.Builder) {
	k := &portable{definition: d, window: d.count("window", 1, maxWindow), tolerance: real(d.number("tolerance", 0))}
	d.readSource()
	for _, port := range slices.Concat(d.inputs, d.outputs) {
		if d.err == nil && port.Width != d.outputs[0].Width {
			d.refuse("all ports must have one vector length, got %d for %s and %d for %s", port.Width, port.name, d.outputs[0].Width, d.outputs[0].name)
		}
	}
	for _, v := range d.state {
		if v.Type.Integer() {
			d.refuse("state must be float32 or complex64, and %s is neither", v.name)
		}
	}
	switch {
	case len(d.state) > 0 && len(d.inputs) == 0:
		d.refuse("a kernel with state needs an input")
	case !(k.tolerance >= 0 && k.tolerance <= 1):
		d.refuse("tolerance must be from 0 to 1, got %v", k.tolerance)
	case d.err == nil:
		g, index := &graph{}, &value{}
		k.translate(g, index)
		if index.grow(); d.err == nil {
			k.translate(g, index)
		}
		for i, v := range d.params {
			d.params[i].Type = k.inside[v.name]
		}
	}
	d.check = k.compile
	return k.build
}

// read returns the macro through which a step reads an input.
func (k *portable) read(port int) string {
	if len(k.state) == 0 {
		return fmt.Sprint("X", port)
	}
	return strings.TrimSuffix(fmt.Sprint("INPUT", port), "0")
}

// parameters returns the C parameters that hold some inputs or params, each after a comma.
func parameters(variables ...variable) (list string) {
	for _, v := range variables {
		if v.length > 0 {
			list += fmt.Sprintf(", GLOBAL const %s *%s", v.Type.Name, prefix+v.name)
		} else {
			list += fmt.Sprintf(", const %s %s", v.Type.Name, prefix+v.name)
		}
	}
	return list
}

// asSeen returns variables with the types in which the body sees them.
func (k *portable) asSeen(groups ...[]variable) []variable {
	variables := slices.Concat(groups...)
	for i, v := range variables {
		variables[i].Type = k.inside[v.name]
	}
	return variables
}

var needsDouble = regexp.MustCompile(`\b(c?f64|make_cf64|reduced|` + doublePrefix + `)`)

// translate writes the text, with the precisions that the graph has so far. index is the graph's value for n.
func (k *portable) translate(g *graph, index *value) {
	g.next = 0
	t := &translator{definition: k.definition, graph: g, rest: k.tokens(), names: map[string]symbol{}, functions: map[string]function{}}
	t.declared = t.integer("")
	var functions string
	var lastCall []token
	for text, call := t.function(); text != ""; text, call = t.function() {
		functions, lastCall = functions+text, call
	}
	switch {
	case len(t.rest) > 0:
	case lastCall != nil && len(k.outputs) == 1:
		t.rest = append([]token{{text: k.outputs[0].name, line: lastCall[0].line}, {text: "="}}, lastCall...)
	default:
		k.refuse("source must assign to the outputs, or be a function that returns the only one")
	}
	if k.err != nil {
		return
	}
	readers, results, line := k.expose(t, index), "", t.rest[0].line
	for _, v := range k.asSeen(k.outputs, k.state) {
		results += fmt.Sprintf(", %s *%s", v.Type.Name, prefix+v.name)
	}
	t.rest[0].breaks = ""
	statements := t.sequence().text
	if closer := t.peek(0); closer != "" {
		t.take()
		t.complain("this %s closes nothing", closer)
	}
	k.text = fmt.Sprintf("%s%s#line %d \"source\"\nDEVICE void body(INPUTS, const i64 n%s%s) {%s; }\n#line 1 \"entry\"\n",
		readers, functions, line, parameters(k.asSeen(k.inputs, k.params)...), results, statements)
	// Some devices have no double precision.
	if needsDouble.MatchString(k.text) {
		k.text = doubleBuiltinsText + k.text
	}
	k.text = builtinsText + k.text
}

// expose declares the names that the statements see. It returns the bounds-checked C functions behind x[i], for inputs
// and list params.
func (k *portable) expose(t *translator, index *value) (readers string) {
	t.names["n"], t.names["pi"] = symbol{fragment: fragment{text: "n", value: index}}, symbol{fragment: fragment{text: piName}}
	k.inside = map[string]kernel.Type{}
	declare := func(v variable, text string) (symbol, kernel.Type) {
		s := symbol{fragment: fragment{text: text, class: classOf(v.Type), value: t.value()}}
		k.inside[v.name] = widened(v.Type, s.value)
		return s, k.inside[v.name]
	}
	const reader = "DEVICE %s %s(%s, i64 i) { return i >= %d && i < %d ? %s : zero_%[1]s(); }\n"
	for i, v := range slices.Concat(k.inputs, k.params) {
		s, inside := declare(v, prefix+v.name)
		switch function := fmt.Sprint("element", i); {
		case i < len(k.inputs):
			s.reader, s.indices = fmt.Sprintf("%s(s, checked, n, %s,", function, s.text), kernel.Span{Lo: 1 - k.window, Hi: 1}
			element := "now"
			if k.window > 1 {
				element = cast(inside, v.Type, k.read(i)+"(n + i)")
			}
			readers += fmt.Sprintf(reader, inside.Name, function, "INPUTS, i64 n, "+inside.Name+" now", s.indices.Lo, 1, element)
		case v.length > 0:
			s.text, s.reader, s.indices = "", fmt.Sprintf("%s(%s,", function, s.text), kernel.Span{Hi: int64(v.length)}
			readers += fmt.Sprintf(reader, inside.Name, function, "GLOBAL const "+inside.Name+" *list", 0, v.length, "list[i]")
		}
		t.names[v.name] = s
	}
	for _, v := range slices.Concat(k.outputs, k.state) {
		t.names[v.name], _ = declare(v, "(*"+prefix+v.name+")")
	}
	return readers
}

// result returns an output's value after body has run, in the port's type.
func (k *portable) result(v variable) string { return cast(v.Type, k.inside[v.name], prefix+v.name) }

// entry returns a step's function. It zeroes the outputs and the state, and runs before, body and after. head is the
// start of its signature, with what the shape passes. Inputs from port first on, and the params, are appended to that.
func (k *portable) entry(b *family.Builder, head string, first int, before, after string) shape.Func {
	var locals, passed string
	var args []kernel.Arg
	for port := first; port < len(k.inputs); port++ {
		args = append(args, kernel.Arg{Expr: k.read(port) + "(n)"})
	}
	for i, v := range k.params {
		switch field := fmt.Sprint("param", i); {
		case v.length > 0:
			args = append(args, kernel.Table(field, v.Type, b.List(v.name)))
		case v.Type == kernel.CF64: // which is too large for a field
			table := kernel.Table(field, v.Type, b.List(v.name))
			args = append(args, kernel.Arg{Expr: "*" + table.Expr, Fields: table.Fields})
		default:
			args = append(args, kernel.Scalar(field, v.Type, b.List(v.name)[0]))
		}
	}
	for _, v := range slices.Concat(k.inputs, k.params) {
		passed += ", " + cast(k.inside[v.name], v.Type, prefix+v.name)
	}
	for _, v := range k.asSeen(k.outputs, k.state) {
		locals += fmt.Sprintf("  %s %s = zero_%[1]s();\n", v.Type.Name, prefix+v.name)
		passed += ", &" + prefix + v.name
	}
	text := fmt.Sprintf("%sDEVICE %s%s) {\n%s%s  body(s, checked, n%s);\n%s}\n",
		k.text, head, parameters(slices.Concat(k.inputs[first:], k.params)...), locals, before, passed, after)
	return shape.Call(kernel.File{Name: "users_kernel", Text: text}, args...)
}

// lookBack is a step whose output n reads the inputs from n+1-window to n.
type lookBack struct {
	shape.Func
	window int64
}

func (l lookBack) Form(at kernel.Site) kernel.Form {
	footprint := func(_ int, out kernel.Span) kernel.Span { return kernel.Span{Lo: out.Lo + 1 - l.window, Hi: out.Hi} }
	form := shape.Indexed{Func: l.Func, Footprint: footprint, Reads: l.window}.Form(at)
	form.Inline.Pointwise = l.window == 1
	return form
}

func (k *portable) build(b *family.Builder) {
	in := k.takeInputs(b)
	b.History = 1 + kernel.CeilDiv(k.window-1, k.outputs[0].Width)
	if len(k.state) > 0 {
		k.buildLoop(b, in)
		return
	}
	// Each output has the whole body, of which the compiler keeps what it needs.
	k.giveOutputs(b, func(_ int, v variable) family.Stream {
		step := k.entry(b, "Out users_kernel(INPUTS, i64 n", 0, "", "  return "+k.result(v)+";\n")
		return b.Apply(lookBack{step, k.window}, v.Type, in...)
	})
}

// buildLoop makes one loop for all outputs. If there are several, it writes rows with a 64-bit word for each.
func (k *portable) buildLoop(b *family.Builder, in []family.Stream) {
	loop := shape.Feedback{Width: int64(len(k.outputs)), Lookback: k.window - 1, Serial: k.tolerance == 0}
	var before, after string
	gauges := map[string]func([]byte) family.Value{}
	for _, v := range k.state {
		value, given, offset := b.List(v.name), b.Initial() || b.Changed(v.name), 4*len(loop.State)
		parts := []string{""}
		if v.Type == kernel.CF32 {
			parts = []string{".re", ".im"}
		}
		for i, part := range parts {
			word := fmt.Sprint("_word", len(loop.State))
			loop.State = append(loop.State, kernel.Variable{Name: word, Tolerance: k.tolerance})
			before += fmt.Sprintf("  %s = state->%s;\n", prefix+v.name+part, word)
			after += fmt.Sprintf("  state->%s = %s;\n", word, prefix+v.name+part)
			if given {
				b.Assign(word, []float64{real(value[0]), imag(value[0])}[i])
			}
		}
		// A value that was set is pending until a tick has run. Until then the getter returns it, not the device's state.
		pending := family.Carry(b, "pending "+v.name, func(was bool) bool { return given || was && b.SinceChange.Ticks == 0 })
		gauges[v.name] = func(state []byte) family.Value {
			if pending || len(state) <= offset {
				return family.List(value...)
			}
			return family.Scalar(v.Type.Decode(state[offset:])[0])
		}
	}
	word := k.outputs[0].Type
	if len(k.outputs) > 1 {
		word = kernel.U64
	}
	for port, v := range k.outputs {
		after += fmt.Sprintf("  union { Out word; %s value; } out%d = {zero_%s()};\n  out%[2]d.value = %[4]s;\n  row[%[2]d] = out%[2]d.word;\n",
			v.Type.Name, port, word.Name, k.result(v))
	}
	loop.Func = k.entry(b, "void users_kernel(State *state"+parameters(k.inputs[0])+", Out *row, INPUTS, i64 n", 1, before, after)
	loop.Args = slices.Insert(loop.Args, 0, shape.Past)
	rows := b.Feedback(loop, word, in...)
	for name, read := range gauges {
		b.Gauge(name, rows, read)
	}
	k.giveOutputs(b, func(port int, v variable) family.Stream {
		each := word.Size / v.Type.Size
		return b.Column(rows, v.Type, loop.Width*each, int64(port)*each)
	})
}

var (
	mangled  = regexp.MustCompile(`\b(?:` + prefix + `|` + doublePrefix + `)(\w+?)(?:_0\b)?\b`)
	ownTypes = strings.NewReplacer("cf32", "complex", "f32", "float", "cf64", "complex", "f64", "float")
)

// fallback compiles the code that a device is unfit for.
var fallback = sync.OnceValue(func() device.Device { return cpu.New(0) })

// compile builds the block's first step, which holds all of the user's code, as a stage of its own.
func (k *portable) compile(twin family.Twin, values family.Values) error {
	recipe, err := twin.Recipe(family.BuildContext{Changes: values})
	if err != nil {
		return err
	}
	step, info := recipe.Steps[0], k.device.Info()
	op, site := &plan.Op{Owner: k.kind, Out: step.Out}, kernel.Site{Device: info, Out: step.Out}
	var ops []*plan.Op
	for _, in := range step.In {
		ops = append(ops, &plan.Op{Out: kernel.U8})
		op.In, site.In = append(op.In, plan.Edge{From: ops[len(ops)-1], Type: in.Type}), append(site.In, in.Type)
	}
	form := step.Shape.Form(site)
	op.Form, ops = &form, append(ops, op)
	executor, err := run.New(k.device, info, ops, plan.Cut(ops, true), run.Options{CPU: fallback()})
	if err != nil {
		return k.userErrors(err, func(message string) string { return mangled.ReplaceAllString(ownTypes.Replace(message), "$1") })
	}
	executor.Close()
	return nil
}

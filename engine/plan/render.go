package plan

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"gocuda/engine/kernel"
)

// Source returns the stage's kernel, built around a tiled form: the anchor's present one, or shape.Each if there is no
// anchor. Names come from positions in the stage, so siblings have the same source.
//
// Each op becomes a function from an index to an element, which calls those of its inputs. The tiled form's files see:
//
//	OPEN_TILE(first, count)  declares the stage s, and the outputs of this group; returns if there are none
//	OPEN_JOB                 declares s alone, for a kernel that assigns its own tiles to groups
//	PARAMS                   its fields, of type Params
//	PARAMS_AT(n)             those in force at its element n, if its Tiling has Epochs
//	INPUT(n)                 element n of its input, through the ops before it
//	OUTPUT(n, y)             stores its element n, through the ops after it
//	VALUE(n)                 element n, not yet stored; defined if the stage has no anchor
//	WAY(way)                 points to the stream of one way; defined if the stage has Ways
//	RINGS                    points to the address of each input; defined if its Tiling is Direct
//	RUN_PERIOD, UNSTEADY     where runs end, and whether the one from s->run on is checked; defined if its Tiling has Runs
//
// INPUT and OUTPUT need checked in scope, as WITH_CHECKS provides.
func (s *Stage) Source(tiled *kernel.Form) string { return s.render(tiled, false) }

// Outline returns a text that is quicker to write than Source. Stages with equal outlines have equal sources.
func (s *Stage) Outline(tiled *kernel.Form) string { return s.render(tiled, true) }

func (s *Stage) render(tiled *kernel.Form, outline bool) string {
	r := &renderer{Stage: s, tiled: tiled, outline: outline, afterAnchor: map[*Op]bool{}}
	if tiled.Tiling.Runs {
		r.runs = s.findRuns()
	}
	r.printf("#define TILE %d\n", tiled.Tiling.Tile)
	r.prelude(tiled.Tiling.Lanes)
	r.printf("#line 1 \"stage\"\n")
	r.structs()
	for i, op := range s.Ops {
		r.op(i, op)
	}
	r.saveHistory()
	r.entry()
	return r.text.String()
}

// Standalone returns the source of a kernel that belongs to no stage, and reads its arguments by itself.
func Standalone(k kernel.Standalone) string {
	r := &renderer{}
	r.prelude(k.Lanes)
	r.define(k.Defines)
	for _, file := range k.Files {
		r.file(file)
	}
	return r.text.String()
}

func (r *renderer) prelude(lanes int) {
	r.printf("#define LANES %d\n", lanes)
	for _, file := range kernel.Prelude() {
		r.file(file)
	}
}

type renderer struct {
	*Stage
	text  strings.Builder
	tiled *kernel.Form
	// outline has a number stand for each file's text.
	outline bool
	// afterAnchor are the anchor and the ops that depend on it. Their functions take its element as y.
	afterAnchor map[*Op]bool
	runs        runs
}

func (r *renderer) printf(format string, args ...any) { fmt.Fprintf(&r.text, format, args...) }

func (r *renderer) file(f kernel.File) {
	if r.outline {
		r.printf("%s %d %x\n", f.Name, len(f.Text), maphash.String(outlineSeed, f.Text))
	} else {
		r.printf("#line 1 \"%s.cu\"\n%s\n", f.Name, f.Text)
	}
}

var outlineSeed = maphash.MakeSeed()

func (r *renderer) form(op *Op) *kernel.Form {
	if op == r.Anchor {
		return r.tiled
	}
	return op.Form
}

// structs declares what Record and Pack write.
func (r *renderer) structs() {
	job := "i64 first, count, checked, passes, saves;\n  u64 out, state_in, state_out, scratch;"
	for i := range r.Reads {
		job += fmt.Sprintf("\n  u64 ring%d;", i)
	}
	for i := range r.LookingBack {
		job += fmt.Sprintf("\n  u64 history%[1]d;\n  i64 kept%[1]d;", i)
	}
	for i, op := range r.Ops {
		r.printf("typedef struct {\n  i64 from;\n")
		for _, field := range r.form(op).Fields {
			t := field.Type
			if field.Table {
				t = kernel.U64
			}
			r.printf("  %s %s ALIGNED(%d);\n", t.Name, field.Name, wordBytes)
		}
		r.printf("} Params%d;\n", i)
		job += fmt.Sprintf("\n  Params%[1]d op%[1]d;\n  i32 older%[1]d, epochs%[1]d;", i)
	}
	r.printf("typedef struct {\n  %s\n} Job;\n", job)
	r.printf("typedef struct {\n  Job job;\n  GLOBAL const u8 *args;\n  GLOBAL u8 *heap;\n")
	if r.tiled.Tiling.Runs {
		r.printf("  i64 run;\n")
	}
	r.printf("} Stage;\n")
}

// element returns the expression for element n of an op's input.
func (r *renderer) element(op *Op, port int) string {
	edge := op.In[port]
	load := func(address, index string) string {
		return fmt.Sprintf("cast_%[1]s_%[1]s(AT(const %[1]s, s->job.%s)[%s])", edge.Type.Name, address, index)
	}
	before, ring, history := "zero_"+edge.Type.Name+"()", slices.Index(r.Reads, edge.From), slices.Index(r.LookingBack, Input{op, port})
	if history >= 0 {
		index := fmt.Sprint("(n) + s->job.kept", history)
		before = fmt.Sprintf("(%s < 0 ? %s : %s)", index, before, load(fmt.Sprint("history", history), index))
	}
	within := r.call(edge.From)
	if ring >= 0 {
		within = load(fmt.Sprint("ring", ring), "n")
	} else if history < 0 {
		return within // an op's function gives zeros before index 0 by itself
	}
	return fmt.Sprintf("(checked && (n) < 0 ? %s : %s)", before, within)
}

func (r *renderer) call(op *Op) string {
	switch i := slices.Index(r.Ops, op); {
	case op == r.Anchor:
		return "(y)"
	case r.afterAnchor[op]:
		return fmt.Sprintf("op%d(s, n, checked, y)", i)
	default:
		return fmt.Sprintf("op%d(s, n, checked)", i)
	}
}

var (
	functions = regexp.MustCompile(`(?m)^DEVICE [^(]*?(\w+)\(`)
	calls     = regexp.MustCompile(`\w+\(`)
	macros    = regexp.MustCompile(`(?m)^#define (\w+)`)
)

// define writes the macros under which an op's files are compiled, and returns their names.
func (r *renderer) define(defines ...kernel.Defines) (names []string) {
	for _, group := range defines {
		var heads []string
		for head := range group {
			heads = append(heads, head)
		}
		slices.Sort(heads)
		for _, head := range heads {
			r.printf("#define %s %v\n", head, group[head])
			name, _, _ := strings.Cut(head, "(")
			names = append(names, name)
		}
	}
	return names
}

func typesOf(op *Op) kernel.Defines {
	types := kernel.Defines{"Out": op.Out.Name}
	if len(op.In) > 0 {
		types["In"] = op.In[0].Type.Name
	}
	return types
}

// renamer returns a function that appends a number to the names of the files' functions, since two ops may use one file.
func renamer(files []kernel.File, number int) func(text string) string {
	defined := map[string]bool{}
	for _, file := range files {
		for _, match := range functions.FindAllStringSubmatch(file.Text, -1) {
			defined[match[1]+"("] = true
		}
	}
	return func(text string) string {
		return calls.ReplaceAllStringFunc(text, func(call string) string {
			if !defined[call] {
				return call
			}
			return fmt.Sprintf("%s_%d(", strings.TrimSuffix(call, "("), number)
		})
	}
}

// files writes those of an op. It returns the op's renamer, and the macros that they define.
func (r *renderer) files(files []kernel.File, number int) (rename func(string) string, defined []string) {
	if r.outline {
		for _, file := range files {
			r.file(file)
		}
		return func(text string) string { return text }, nil
	}
	rename = renamer(files, number)
	for _, file := range files {
		r.file(kernel.File{Name: file.Name, Text: rename(file.Text)})
		for _, match := range macros.FindAllStringSubmatch(file.Text, -1) {
			defined = append(defined, match[1])
		}
	}
	return rename, defined
}

// op writes an inline op's files, with names of their own, and its function.
func (r *renderer) op(i int, op *Op) {
	r.afterAnchor[op] = op == r.Anchor || slices.ContainsFunc(op.In, func(e Edge) bool { return r.afterAnchor[e.From] })
	if op == r.Anchor {
		return
	}
	own := typesOf(op)
	for port := range op.In {
		own[fmt.Sprintf("X%d(n)", port)] = r.element(op, port)
	}
	if len(op.In) > 0 && !slices.ContainsFunc(op.In, func(e Edge) bool { return e.Type != op.In[0].Type }) {
		own["X(port, n)"] = choice(0, len(op.In))
	}
	names := r.define(own, op.Form.Defines)
	rename, defined := r.files(op.Form.Files, i)
	names = append(names, defined...)

	r.printf("#line 1 \"op%d\"\nDEVICE Out op%[1]d(const Stage *s, i64 n, bool checked", i)
	if r.afterAnchor[op] {
		r.printf(", %s y", r.Anchor.Out.Name)
	}
	r.printf(") {\n  if (checked && n < 0) return typed(zero, Out)();\n")
	if len(op.Form.Fields) > 0 {
		r.printf(`  Params%[1]d p = s->job.op%[1]d;
  if (checked && n < p.from)
    p = *(GLOBAL const Params%[1]d *)epoch_at(s->args + s->job.older%[1]d, sizeof p, s->job.epochs%[1]d, n);
`, i)
	}
	if r.runs.steady[op] {
		r.printf("  if (!checked) return %s;\n", rename(op.Form.Inline.Steady.Expr))
	}
	r.printf("  return %s;\n}\n", rename(op.Form.Inline.Expr))
	for _, name := range names {
		r.printf("#undef %s\n", name)
	}
}

// choice returns the body of X(port, n): a binary search among the inputs from first up to end.
func choice(first, end int) string {
	if middle := (first + end) / 2; middle > first {
		return fmt.Sprintf("((port) < %d ? %s : %s)", middle, choice(first, middle), choice(middle, end))
	}
	return fmt.Sprintf("X%d(n)", first)
}

// saveHistory writes the function that runs instead of the kernel's body when Job.Saves is set.
func (r *renderer) saveHistory() {
	r.printf("#line 1 \"history\"\nDEVICE void save_history(const Stage *s) {\n  const bool checked = true;\n")
	r.printf("  for (i64 i = lane, n = s->job.first + i; i < s->job.count; i += LANES, n += LANES) {\n")
	for i, in := range r.LookingBack {
		r.printf("    if (s->job.saves == %d) AT(%s, s->job.out)[i] = %s;\n", i+1, in.Op.In[in.Port].Type.Name, r.element(in.Op, in.Port))
	}
	r.printf("  }\n}\n")
}

// entry writes the macros that Source lists, and then the tiled form's files.
func (r *renderer) entry() {
	root, output := r.Root(), "OUTPUT(n)"
	if r.Anchor != nil {
		i := slices.Index(r.Ops, r.Anchor)
		output = "OUTPUT(n, y)"
		r.define(typesOf(r.Anchor), kernel.Defines{"Params": fmt.Sprint("Params", i), "PARAMS": fmt.Sprint("s->job.op", i)})
		if r.tiled.Tiling.Epochs {
			r.printf(`#define PARAMS_AT(n) \
  ((n) >= PARAMS.from ? PARAMS : *(GLOBAL const Params *)epoch_at(s->args + s->job.older%[1]d, sizeof(Params), s->job.epochs%[1]d, n))
`, i)
		}
		for port := range r.Anchor.In {
			r.define(kernel.Defines{strings.Replace(fmt.Sprintf("INPUT%d(n)", port), "INPUT0", "INPUT", 1): r.element(r.Anchor, port)})
		}
	} else {
		r.define(kernel.Defines{"Out": root.Out.Name, "VALUE(n)": r.call(root)})
	}
	// The cast copies a complex value part by part, which lets the CPU's compiler vectorise.
	r.printf("#define %s (AT(%s, s->job.out)[n] = cast_%[2]s_%[2]s(%s))\n", output, root.Out.Name, r.call(root))
	if r.Ways != nil {
		r.printf("#define WAY(way) AT(Out, ((GLOBAL const u64 *)(s->args + s->job.out))[way])\n")
	}
	if r.tiled.Direct() {
		r.printf("#define RINGS (&((GLOBAL const Job *)args)[JOB].ring0)\n")
	}
	qualifier := "const "
	if r.tiled.Tiling.Runs {
		qualifier = ""
		r.define(kernel.Defines{"RUN_PERIOD": r.runs.period, "UNSTEADY": "(" + r.runs.unsteady + ")"})
	}
	r.printf(`#define OPEN_JOB \
  const Job own_job = ((GLOBAL const Job *)args)[JOB]; \
  %sStage opened = {own_job, args, HEAP}, *s = &opened; \
  if (%t && s->job.saves) { \
    save_history(s); \
    return; \
  }
#define OPEN_TILE(first_, count_) \
  OPEN_JOB; \
  if ((i64)GROUP * TILE >= s->job.count) return; \
  const i64 first_ = s->job.first + (i64)GROUP * TILE; \
  const int count_ = (int)MIN(s->job.count - (i64)GROUP * TILE, TILE)
`, qualifier, r.LookingBack != nil)
	r.define(r.tiled.Defines)
	for _, file := range r.tiled.Files {
		r.file(file)
	}
}

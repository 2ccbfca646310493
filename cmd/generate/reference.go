package main

import (
	"fmt"
	"strings"

	"gocuda/engine/family"
)

const referenceIntroduction = `# Blocks

Each twin is in ~gnuradio.gocuda~ under its stock name, with stock's arguments and the usual methods of a block. It
also takes the keyword ~device~, such as ~"cpu"~ or ~"cuda:1"~. Setters may be called while the flowgraph runs.
A twin that inherits ~decimation()~ or ~interpolation()~ has the setter too. Unless its entry lists that, it takes
only the present value, as stock's block gives wrong samples with another.

A suffix spells the types of the input, the output and the taps: ~c~ complex64, ~f~ float32, ~i~ int32, ~s~ int16,
~b~ a byte, ~d~ float64, ~z~ complex128. A leading ~v~ stands for vectors.

In GNU Radio Companion the twins are under *gocuda*. Each has the id of the stock block behind ~gocuda_~, and the same
parameters. The blocks of the module ~gocuda~ have no counterpart in stock.

| Stock module | Twins |
|---|---|`

// reference returns a page for each stock module, and the index that links to every family.
func reference(families []*family.Family) tree {
	files, modules, index := tree{}, byModule(families), &page{}
	index.linef("<!-- %s -->\n%s", notice, strings.ReplaceAll(referenceIntroduction, "~", "`"))
	for _, module := range sortedKeys(modules) {
		var p page
		var links []string
		p.linef("<!-- %s -->\n# Blocks: %s\n\n[The index](../blocks.md) says what all twins have in common.", notice, module)
		for i, f := range modules[module] {
			if name := publicName(f); i == 0 || f.Stock != modules[module][i-1].Stock {
				p.linef("\n## %s", name)
				links = append(links, fmt.Sprintf("[%s](blocks/%s.md#%s)", name, module, strings.ToLower(strings.ReplaceAll(name, ".", ""))))
			}
			p.linef("\n%s", entry(f))
		}
		files[referenceFolder+module+".md"] = p.String()
		index.linef("| [`%s`](blocks/%[1]s.md) | %s |", module, strings.Join(links, ", "))
	}
	files[referenceIndex] = index.String()
	return files
}

func entry(f *family.Family) string {
	var signatures, facts []string
	name := publicName(f) + f.Variants[0].Suffix
	signatures = append(signatures, signature(name, f.Public()))
	for _, preset := range f.Presets {
		signatures = append(signatures, signature(name+preset.Suffix, freeParams(f, preset)))
	}

	fact := func(label string, items ...string) {
		if text := strings.Join(items, ", "); text != "" {
			facts = append(facts, wrap("- "+label+": "+text, columns, "  "))
		}
	}
	for _, p := range f.Public() {
		fact(code(p.Name), p.Doc+members(p))
	}
	if v := f.Variants[0]; v.Suffix == "" {
		fact("**Types**", numpyName(v.In)+" → "+numpyName(v.Out))
	} else {
		fact("**Variants**", each(f.Variants, suffixes)...)
	}
	fact("**Methods**", each(methods(f), code)...)
	fact("**Message ports**", each(sortedKeys(f.Messages), code)...)
	fact("**Message outputs**", each(f.Publishes, code)...)
	fact("**Companion**", each(f.Companions, func(c family.Companion) string { return c.Label })...)
	fact("**Unlike stock**", f.Differs)

	fenced := "```python\n" + strings.Join(signatures, "\n") + "\n```"
	return fenced + "\n\n" + strings.Join(reflow(f.Doc, columns), "\n\n") + "\n\n" + strings.Join(facts, "\n")
}

func signature(name string, params []family.Param) string {
	arguments := each(params, func(p family.Param) string {
		if p.Default != nil {
			return p.Name + "=" + literal(p, p.Default)
		}
		return p.Name
	})
	return "gocuda." + name + "(" + strings.Join(arguments, ", ") + ")"
}

// members returns a sentence that lists an enumeration, or "" for any other parameter.
func members(p family.Param) string {
	if p.Enum == nil {
		return ""
	}
	names := append([]string{member(p.Enum, 0)}, p.Enum.Members[1:]...)
	return " One of " + strings.Join(each(names, code), ", ") + "."
}

func suffixes(v family.Variant) string {
	return strings.Join(each(append([]string{v.Suffix}, v.Aliases...), code), " = ")
}

func methods(f *family.Family) (calls []string) {
	for _, p := range f.Params {
		if p.Get != "" {
			calls = append(calls, p.Get+"()")
		}
	}
	if f.Inherits.Getter != "" {
		calls = append(calls, f.Inherits.Getter+"()")
	}
	for _, s := range setters(f) {
		calls = append(calls, s.name+"("+strings.Join(each(s.params, setArg), ", ")+")")
	}
	return append(calls, f.Methods...)
}

func code(text string) string { return "`" + text + "`" }

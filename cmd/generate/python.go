package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

const tab = "    "

// pythonPackage returns a module of classes for each stock module, and an __init__ that gathers them. All is laid out
// as ruff format leaves it.
func pythonPackage(families []*family.Family) tree {
	hier := func(f *family.Family) bool { return f.Build == nil }
	modules := byModule(slices.DeleteFunc(slices.Clone(families), hier))
	files, index, all := tree{pythonFolder + "hier_docs.py": hierDocs(families)}, &module{}, []string{}
	index.linef("# %s\n\"\"\"The twins that the engine runs.\"\"\"\n", notice)
	for _, name := range sortedKeys(modules) {
		m := &module{stockImports: map[string]bool{}, bases: map[string]bool{}}
		for _, f := range modules[name] {
			for _, t := range twins(f) {
				m.twin(t)
			}
		}
		files[pythonFolder+name+".py"] = m.header(name) + m.String()
		slices.Sort(m.names)
		index.exploded("", "from ."+name+" import (", m.names, ")")
		all = append(all, m.names...)
	}
	slices.Sort(all)
	index.linef("")
	index.exploded("", "__all__ = [", each(all, strconv.Quote), "]")
	files[pythonFolder+"__init__.py"] = index.String()
	files[twinIndexFile] = twinIndex(families)
	return files
}

// twinIndex returns the module from which gocuda.enable learns the twins' names without importing their classes.
func twinIndex(families []*family.Family) string {
	paths := map[string]string{}
	for _, f := range families {
		if f.Own() {
			continue
		}
		stock, prefix := strings.TrimSuffix(f.Stock, ".make"), ""
		switch {
		case strings.HasPrefix(stock, "filter.pfb."): // The twins keep this module.
			prefix = "pfb."
		case stock == "fft.logpwrfft": // Stock's module is named like its classes.
			stock += ".logpwrfft"
		}
		name := prefix + stock[strings.LastIndex(stock, ".")+1:]
		for _, t := range twins(f) {
			paths[name+t.Suffix] = stock + t.Suffix
			for _, preset := range t.Presets {
				paths[name+t.Suffix+preset.Suffix] = stock + t.Suffix + preset.Suffix
			}
			for _, alias := range t.Aliases {
				paths[name+alias] = stock + t.Suffix
			}
		}
	}
	var p page
	p.linef("# %s\n\"\"\"Each twin's name, and where under gnuradio its stock block is.\"\"\"\n\nSTOCK_PATHS = {", notice)
	for _, name := range sortedKeys(paths) {
		p.linef("%s%q: %q,", tab, name, paths[name])
	}
	return p.String() + "}\n"
}

// hierDocs returns the module from which the hand-written hier twins complete their docstrings.
func hierDocs(families []*family.Family) string {
	var p page
	p.linef("# %s\n\"\"\"How each hier twin's docstring ends.\"\"\"\n\nDOC_ENDINGS = {", notice)
	for _, f := range families {
		if f.Build == nil && !strings.HasSuffix(f.Stock, ".make") { // a make returns a code, which is no block
			for _, t := range twins(f) {
				p.linef("%s%q: r\"\"\"\n\n%s\n\"\"\",", tab, t.Name(), docEnding(t))
			}
		}
	}
	return p.String() + "}\n"
}

// module is a Python module's definitions, and what they need imported.
type module struct {
	page
	names []string
	// stockImports is true for a module that the code reads as it runs, and false for one that only annotations name.
	stockImports map[string]bool
	bases        map[string]bool
	takesLists   bool
	takesObjects bool
	usesRelease  bool
}

func (m *module) header(name string) string {
	var standard, others, own, annotations page
	var read, named, typing []string
	for _, module := range sortedKeys(m.stockImports) {
		if m.stockImports[module] {
			read = append(read, module)
		} else {
			named = append(named, module)
		}
	}
	if named != nil {
		typing = append(typing, "TYPE_CHECKING")
		annotations.linef("if TYPE_CHECKING:\n%sfrom gnuradio import %s", tab, strings.Join(named, ", "))
	}
	if m.takesLists {
		standard.linef("from collections.abc import Sequence")
	}
	if m.takesLists || m.takesObjects {
		typing = append(typing, "Any")
	}
	standard.linef("from typing import %s", strings.Join(append(typing, "ClassVar"), ", "))
	if read != nil {
		others.linef("from gnuradio import %s", strings.Join(read, ", "))
	}
	if m.takesLists {
		others.linef("from numpy.typing import NDArray")
	}
	for _, module := range sortedKeys(m.bases) {
		if module != "" {
			own.linef("from .._adapters import %s as _%[1]s", module)
		}
	}
	if m.usesRelease {
		own.linef("from .._core.release import before")
	}
	if m.bases[""] {
		own.linef("from .._core.twin import Twin")
	}
	summary := "The twins of gnuradio." + name
	if name == "gocuda" {
		summary = "The blocks that stock does not have"
	}
	sections := []string{
		fmt.Sprintf("# %s\n\"\"\"%s.\"\"\"\n", notice, summary),
		"from __future__ import annotations\n", standard.String(), others.String(), own.String(), annotations.String(),
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

// twin defines a variant's class, its presets and its aliases.
func (m *module) twin(t family.Twin) {
	m.class(t, "", m.basesOf(t.Family), strings.Join(append(reflow(t.Doc, classDocWidth), docEnding(t)), "\n\n"))
	m.namesOf(t, family.Text, "_texts")
	m.namesOf(t, family.Object, "_objects")
	keywords := each(t.Public(), func(p family.Param) string { return p.Name + "=" + p.Name })
	m.constructor(t, t.Public(), append([]string{"device"}, keywords...))
	for _, p := range t.Params {
		if p.Get != "" {
			m.getter(t, p)
		}
	}
	for _, s := range setters(t.Family) {
		m.setter(t, s)
	}
	for _, preset := range t.Presets {
		m.preset(t, preset)
	}
	for _, alias := range t.Aliases {
		m.names = append(m.names, t.Family.Name()+alias)
		m.linef("\n\n%s = %s", t.Family.Name()+alias, t.Name())
	}
}

// basesOf returns the base classes of a family's twins, and notes the adapters to import. The key "" stands for Twin.
func (m *module) basesOf(f *family.Family) string {
	var names []string
	for _, base := range []string{f.Base, f.Inherits.Base} {
		if base != "" {
			m.bases[stockModule(base)], names = true, append(names, "_"+base)
		}
	}
	if names == nil {
		m.bases[""] = true
		return "Twin"
	}
	return strings.Join(names, ", ")
}

// namesOf lists the parameters of a type in a class attribute, if there are any.
func (m *module) namesOf(t family.Twin, kind kernel.Type, attribute string) {
	var names []string
	for _, p := range t.Params {
		if p.Type == kind {
			names = append(names, strconv.Quote(p.Name))
		}
	}
	if len(names) == 1 {
		names[0] += ","
	}
	if names != nil {
		m.linef("%s%s = (%s)", tab, attribute, strings.Join(names, ", "))
	}
}

func (m *module) preset(t family.Twin, preset family.Preset) {
	var fixed []string
	arguments := each(t.Public(), func(p family.Param) string {
		if value := preset.Fixed[p.Name]; value != nil {
			fixed = append(fixed, p.Name+"="+literal(p, value))
			return literal(p, value)
		}
		return p.Name
	})
	doc := fmt.Sprintf("``%s`` with ``%s``.", t.Name(), strings.Join(fixed, ", "))
	m.class(t, preset.Suffix, t.Name(), doc)
	m.constructor(t, freeParams(t.Family, preset), append(arguments, "device=device"))
}

func (m *module) class(t family.Twin, suffix, base, doc string) {
	name := t.Name() + suffix
	if !t.Internal {
		m.names = append(m.names, name)
	}
	m.linef("\n\nclass %s(%s):", name, base)
	m.docstring(tab, doc)
	if t.Own() {
		m.linef("\n%s_own: ClassVar[str] = %q", tab, name)
	} else {
		m.linef("\n%sstock: ClassVar[str] = %q", tab, t.Stock+t.Suffix+suffix)
	}
}

const classDocWidth = columns - len(tab+`"""`)

// docEnding returns the last paragraphs of a class's docstring: how it differs from stock, and its arguments.
func docEnding(t family.Twin) (text string) {
	if t.Differs != "" {
		text = wrap("Unlike stock: "+t.Differs, classDocWidth, "") + "\n\n"
	}
	args := each(t.Public(), func(p family.Param) string { return p.Name + ": " + p.Doc })
	args = each(append(args, "device: "+deviceDoc), func(arg string) string { return wrap(arg, classDocWidth-len(tab), tab) })
	return text + "Args:\n" + indent(strings.Join(args, "\n"), tab)
}

const deviceDoc = `Where it runs, such as "cpu" or "cuda:1". ` +
	"By default, where GOCUDA_DEVICE or GNU Radio's config says."

func (m *module) constructor(t family.Twin, params []family.Param, passed []string) {
	signature := each(params, func(p family.Param) string { return m.parameter(t, p, p.Name, p.Default != nil) })
	m.def("__init__", append(signature, "*", "device: str | None = None"), "None")
	m.bracketed(tab+tab, "super().__init__(", passed, ")")
}

// parameter returns an entry of a signature.
func (m *module) parameter(t family.Twin, p family.Param, name string, optional bool) string {
	if optional && p.Earlier != nil {
		m.usesRelease = true
		return fmt.Sprintf("%s: %s = %s if before(%q) else %s", name, m.accepted(t, p), literal(p, p.Earlier.Default), p.Earlier.Than, literal(p, p.Default))
	}
	if optional {
		return fmt.Sprintf("%s: %s = %s", name, m.accepted(t, p), literal(p, p.Default))
	}
	return name + ": " + m.accepted(t, p)
}

func (m *module) getter(t family.Twin, p family.Param) {
	result := elementType(t.TypeOf(p))
	value := fmt.Sprintf("self._get(%q, %s)", p.Name, result)
	if p.Type == family.Text || p.Type == family.Object {
		result, value = m.accepted(t, p), fmt.Sprintf("self._kept[%q]", p.Name)
		if p.Hidden && p.Default != nil {
			value = fmt.Sprintf("self._kept.get(%q, %s)", p.Name, literal(p, p.Default))
		}
		if p.Type == family.Text {
			value = "str(" + value + ")"
		}
	} else if p.Enum != nil {
		result, value = p.Enum.Class, p.Enum.Class+"("+value+")"
	} else if p.Length != nil {
		result, value = "list["+result+"]", fmt.Sprintf("self._get_list(%q, %s)", p.Name, result)
	}
	m.def(p.Get, nil, result)
	m.docstring(tab+tab, wrap(fmt.Sprintf("Returns ``%s``. %s", p.Name, p.Doc), methodDocWidth, ""))
	m.linef("%sreturn %s", tab+tab, value)
}

const methodDocWidth = columns - len(tab+tab+`""""""`)

func (m *module) setter(t family.Twin, s setter) {
	names := each(s.params, func(p family.Param) string { return "``" + p.Name + "``" })
	doc, result, call := "Sets "+strings.Join(names, " and ")+".", "None", "self._set("
	if s.params[0].SetReports {
		doc, result, call = doc+" Returns whether the value was taken.", "bool", "return self._try_set("
	}
	m.def(s.name, each(s.params, func(p family.Param) string { return m.parameter(t, p, setArg(p), p.SetOptional) }), result)
	m.docstring(tab+tab, wrap(doc, methodDocWidth, ""))
	m.bracketed(tab+tab, call, each(s.params, func(p family.Param) string { return p.Name + "=" + setArg(p) }), ")")
}

// accepted returns the annotation of an argument.
func (m *module) accepted(t family.Twin, p family.Param) string {
	switch {
	case p.Type == family.Object:
		m.takesObjects = true
	case p.Enum != nil:
		module := stockModule(p.Enum.Class)
		m.stockImports[module] = m.stockImports[module] || p.Default != nil || p.Get != ""
		return p.Enum.Class
	case p.Length != nil:
		m.takesLists = true
		return "Sequence[" + elementType(t.TypeOf(p)) + "] | NDArray[Any]"
	}
	return elementType(t.TypeOf(p))
}

func elementType(t kernel.Type) string {
	switch {
	case t == family.Bool, t == family.Text, t == family.Object:
		return t.Name
	case t.Integer():
		return "int"
	case t.Class == kernel.Complex:
		return "complex"
	}
	return "float"
}

func (m *module) def(name string, params []string, result string) {
	m.linef("")
	m.bracketed(tab, "def "+name+"(", append([]string{"self"}, params...), ") -> "+result+":")
}

func (m *module) docstring(margin, text string) {
	if text = strings.ReplaceAll(text, `\`, `\\`); strings.Contains(text, "\n") {
		text += "\n"
	}
	m.linef("%s", indent(`"""`+text+`"""`, margin))
}

// bracketed writes a list on one line if it fits, and otherwise exploded.
func (m *module) bracketed(margin, opening string, items []string, closing string) {
	if line := margin + opening + strings.Join(items, ", ") + closing; fits(line, columns) {
		m.linef("%s", line)
	} else {
		m.exploded(margin, opening, items, closing)
	}
}

// exploded writes a list with a line for each item.
func (m *module) exploded(margin, opening string, items []string, closing string) {
	m.linef("%s", margin+opening)
	for _, item := range items {
		m.linef("%s,", margin+tab+item)
	}
	m.linef("%s", margin+closing)
}

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// stockModule returns the module of gnuradio that holds a dotted name.
func stockModule(name string) string {
	module, _, _ := strings.Cut(name, ".")
	return module
}

// publicName returns what follows "gocuda." in a family's names, without the suffix.
func publicName(f *family.Family) string {
	_, name, _ := strings.Cut(f.Stock, ".")
	return name
}

func twins(f *family.Family) []family.Twin {
	return each(f.Variants, func(v family.Variant) family.Twin { return family.Twin{Family: f, Variant: v} })
}

// setter is a method that changes some of the constructor's arguments.
type setter struct {
	name   string
	params []family.Param
}

func setters(f *family.Family) (all []setter) {
	for _, p := range f.Params {
		if i := slices.IndexFunc(all, func(s setter) bool { return s.name == p.Set }); i >= 0 {
			all[i].params = append(all[i].params, p)
		} else if p.Set != "" {
			all = append(all, setter{p.Set, []family.Param{p}})
		}
	}
	return all
}

// setArg returns a parameter's keyword in its setter.
func setArg(p family.Param) string { return cmp.Or(p.SetArg, p.Name) }

// freeParams returns the parameters that a preset leaves to the caller.
func freeParams(f *family.Family, preset family.Preset) []family.Param {
	return slices.DeleteFunc(f.Public(), func(p family.Param) bool { return preset.Fixed[p.Name] != nil })
}

// member returns the Python name of an enumeration's i-th member.
func member(e *family.Enum, i int) string {
	return e.Class[:strings.LastIndex(e.Class, ".")+1] + e.Members[i]
}

// byModule groups the families by the module of gnuradio that holds their stock blocks.
func byModule(families []*family.Family) map[string][]*family.Family {
	modules := map[string][]*family.Family{}
	for _, f := range families {
		modules[stockModule(f.Stock)] = append(modules[stockModule(f.Stock)], f)
	}
	return modules
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// literal returns a parameter's value as Python source.
func literal(p family.Param, value any) string {
	switch value := value.(type) {
	case bool:
		return map[bool]string{true: "True", false: "False"}[value]
	case string:
		if p.Type == family.Text {
			return strconv.Quote(value)
		}
	case []float64:
		items := each(value, func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) })
		return "(" + strings.Join(items, ", ") + map[bool]string{true: ",)", false: ")"}[len(items) == 1]
	case int:
		if p.Enum != nil {
			return member(p.Enum, value-p.Enum.First)
		}
	case float64:
		text := shortExponent.Replace(strconv.FormatFloat(value, 'g', -1, 64))
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	return fmt.Sprint(value)
}

// numpyName returns the name by which the documentation calls a stream's type.
func numpyName(t kernel.Type) string {
	if t == family.Untyped {
		return "any"
	}
	class := map[kernel.Class]string{
		kernel.Signed: "int", kernel.Unsigned: "uint", kernel.Real: "float", kernel.Complex: "complex",
	}
	return fmt.Sprint(class[t.Class], 8*t.Size)
}

// hasTapType reports whether a twin's suffix has a third letter, for the type of its taps.
func hasTapType(t family.Twin) bool { return len(strings.TrimLeft(t.Suffix, "_v")) == 3 }

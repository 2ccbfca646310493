package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// form is a Companion with its options and fields worked out.
type form struct {
	family.Companion
	family  *family.Family
	choices []choice
	fields  []family.Field
	// attributes are those of the type field, each with a value for every choice.
	attributes map[string][]string
}

// choice is an option of the type field. An untyped twin has the option's type for its In and Out.
type choice struct {
	option, label string
	twin          family.Twin
}

var typeField = regexp.MustCompile(`\btype\b`)

var deviceField = family.Field{
	ID: "device", Label: "Device", Type: "raw", Default: "None", Hide: "${'part' if device is None else 'none'}",
	Options: []string{"None", `"auto"`, `"cpu"`, `"cuda"`, `"opencl"`},
	Labels:  []string{"Default", "Auto", "CPU", "CUDA", "OpenCL"},
}

func newForm(c family.Companion, fam *family.Family, registry []*family.Family) (*form, error) {
	if c.ID == "" || c.Label == "" || c.Category == "" {
		return nil, errors.New("it needs an ID, a Label and a Category")
	}
	for name := range c.Args {
		if _, err := twins(fam)[0].Param(name); err != nil {
			return nil, errors.Errorf("Args has %q, which is no parameter", name)
		}
	}
	f := &form{Companion: c, family: fam, attributes: map[string][]string{}}
	if err := f.choose(registry); err != nil {
		return nil, err
	}
	f.derive()
	for _, amendment := range c.Fields {
		if err := f.amend(amendment); err != nil {
			return nil, err
		}
	}
	if c.Variable == "" {
		f.fields = append(f.fields, deviceField)
	}
	for i, field := range f.fields {
		if slices.ContainsFunc(f.fields[:i], func(other family.Field) bool { return other.ID == field.ID }) {
			return nil, errors.Errorf("it has the id %q twice; For amends a derived field", field.ID)
		}
	}
	return f, nil
}

func (f *form) untyped() bool {
	v := f.family.Variants[0]
	return v.In == family.Untyped && v.Out == family.Untyped
}

func (f *form) choose(registry []*family.Family) error {
	switch {
	case f.Types != nil:
		for _, c := range f.Types {
			t, err := findTwin(registry, c.Twin)
			if err != nil {
				return err
			}
			f.choices = append(f.choices, choice{c.Option, cmp.Or(c.Label, describe(t)), t})
		}
	case f.untyped():
		for _, element := range []kernel.Type{kernel.CF32, kernel.F32, kernel.I32, kernel.I16, kernel.U8} {
			t := twins(f.family)[0]
			t.In, t.Out = element, element
			f.choices = append(f.choices, choice{portType(element), describe(t), t})
		}
	default:
		for _, t := range twins(f.family) {
			option := portType(t.In)
			if spellsTaps(t) {
				option = t.Suffix[1:]
			}
			f.choices = append(f.choices, choice{option, describe(t), t})
		}
	}
	return nil
}

// findTwin is as family.Find, but knows hier blocks too.
func findTwin(registry []*family.Family, name string) (family.Twin, error) {
	for _, fam := range registry {
		for _, t := range twins(fam) {
			if publicName(fam)+t.Suffix == name {
				return t, nil
			}
		}
	}
	return family.Twin{}, errors.Errorf("there is no twin %q", name)
}

func describe(t family.Twin) string {
	text := portType(t.In)
	if t.Out != t.In || spellsTaps(t) {
		text += " → " + portType(t.Out)
	}
	if spellsTaps(t) {
		text += ", " + portType(t.Tap) + " taps"
	}
	return text
}

// byType returns a value that is the same for all choices, and otherwise a template of the type field's attribute.
func (f *form) byType(attribute string, value func(family.Twin) string) string {
	values := each(f.choices, func(c choice) string { return value(c.twin) })
	if slices.Min(values) == slices.Max(values) {
		return values[0]
	}
	f.attributes[attribute] = values
	return "${type." + attribute + "}"
}

func (f *form) derive() {
	if (len(f.choices) > 1 || f.Types != nil) && (f.Twin == "" || typeField.MatchString(f.Twin)) {
		f.fields = append(f.fields, family.Field{
			For: "type", ID: "type", Label: "Type", Type: "enum", Hide: "part",
			Options: each(f.choices, func(c choice) string { return c.option }),
			Labels:  each(f.choices, func(c choice) string { return c.label }),
		})
	}
	for _, p := range f.family.Public() {
		if _, computed := f.Args[p.Name]; computed {
			continue
		}
		if f.isItemSize(p) {
			p = family.Vlen
		}
		f.fields = append(f.fields, f.paramField(p))
	}
}

// isItemSize reports whether a parameter is the size of an untyped block's items. Stock always puts that first.
func (f *form) isItemSize(p family.Param) bool {
	return f.untyped() && p.Name == f.family.Params[0].Name
}

func (f *form) paramField(p family.Param) family.Field {
	field := family.Field{For: p.Name, ID: p.Name, Label: title(p.Name)}
	field.Type = f.byType(p.Name, func(t family.Twin) string { return fieldType(t, p) })
	if text, ok := p.Default.(string); ok {
		field.Default = text
	} else if p.Default != nil {
		field.Default = literal(p, p.Default)
	}
	if p.Length == nil && p.Range != family.Finite {
		field.Range = p.Range
	}
	switch {
	case p.Name == family.Vlen.Name:
		field.Label, field.Hide = "Vector Length", "${'part' if vlen == 1 else 'none'}"
	case p.Type == family.Bool:
		field.Options, field.Labels = []string{"True", "False"}, []string{"Yes", "No"}
	case p.Enum != nil:
		for i := range p.Enum.Members {
			field.Options = append(field.Options, member(p.Enum, i))
		}
		field.Labels = p.Enum.Members
	}
	return field
}

func (f *form) amend(a family.Field) error {
	if a.For == "" {
		if a.ID == "" || a.Type == "" {
			return errors.Errorf("a new field needs an ID and a Type, got %+v", a)
		}
		a.Label = cmp.Or(a.Label, title(a.ID))
		f.fields = append(f.fields, a)
		return nil
	}
	if a.For == family.Vlen.Name && f.field(a.For) == nil {
		f.fields = append(f.fields, f.paramField(family.Vlen))
	}
	field := f.field(a.For)
	if field == nil {
		return errors.Errorf("there is no field for %q to amend", a.For)
	}
	field.ID, field.Label = cmp.Or(a.ID, field.ID), cmp.Or(a.Label, field.Label)
	field.Type, field.Default = cmp.Or(a.Type, field.Type), cmp.Or(a.Default, field.Default)
	field.Hide, field.Range = cmp.Or(a.Hide, field.Hide), cmp.Or(a.Range, field.Range)
	if a.Options != nil {
		field.Options, field.Labels = a.Options, nil
	}
	if a.Labels != nil {
		field.Labels = a.Labels
	}
	return nil
}

// field returns the derived field of a name, or nil.
func (f *form) field(name string) *family.Field {
	if i := slices.IndexFunc(f.fields, func(field family.Field) bool { return field.For == name }); i >= 0 {
		return &f.fields[i]
	}
	return nil
}

// value returns the template of a derived field's value, or "" if there is no such field.
func (f *form) value(name string) string {
	if field := f.field(name); field != nil {
		return "${" + field.ID + "}"
	}
	return ""
}

// argument returns the template of what the block passes for a parameter.
func (f *form) argument(p family.Param) string {
	if f.isItemSize(p) {
		size := f.byType("size", func(t family.Twin) string { return fmt.Sprint(t.In.Size) })
		return cmp.Or(f.Args[p.Name], size+" * "+f.value(family.Vlen.Name))
	}
	if field := f.field(p.Name); field != nil && field.Default == "[]" {
		// A list that may be empty may be left blank, which Companion passes on as no text at all.
		return "${" + field.ID + " or []}"
	}
	return cmp.Or(f.Args[p.Name], f.value(p.Name))
}

// portType returns GRC's name for a stream's type.
func portType(t kernel.Type) string {
	return map[kernel.Type]string{
		kernel.U8: "byte", kernel.I8: "byte", kernel.I16: "short", kernel.I32: "int",
		kernel.F32: "float", kernel.F64: "double", kernel.CF32: "complex", kernel.CF64: "complex double",
	}[t]
}

// fieldType returns GRC's name for a parameter's type. Flags and enumerations are not of its type enum, because
// that takes no variable.
func fieldType(t family.Twin, p family.Param) string {
	name := strings.Replace(elementType(t.TypeOf(p)), "float", "real", 1)
	switch {
	case p.Enum != nil, p.Type == family.Object:
		return "raw"
	case p.Type == family.Text:
		return "string"
	case p.Length != nil:
		return name + "_vector"
	}
	return name
}

// title turns "scale_factor" into "Scale Factor". It leaves a one-letter symbol as it is.
func title(name string) string {
	if len(name) == 1 {
		return name
	}
	spelt := map[string]string{"decim": "decimation", "dev": "deviation", "quad": "quadrature"}
	capital := func(word string) string {
		word = cmp.Or(spelt[word], word)
		return strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(each(strings.Split(name, "_"), capital), " ")
}

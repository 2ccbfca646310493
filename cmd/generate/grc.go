package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"
	"go.yaml.in/yaml/v4"

	"gocuda/engine/family"
)

// grcPrefix keeps our blocks from replacing stock's, as a repeated id would.
const grcPrefix = "gocuda_"

// ownNotice is in the documentation of each block that is no twin.
const ownNotice = "Stock GNU Radio has no such block."

// grcBlock is GRC's file format.
type grcBlock struct {
	ID         string         `yaml:"id"`
	Label      string         `yaml:"label"`
	Category   string         `yaml:"category"`
	Flags      []string       `yaml:"flags,flow"`
	Parameters []grcParameter `yaml:"parameters"`
	Value      string         `yaml:"value,omitempty"`
	Inputs     []grcPort      `yaml:"inputs,omitempty"`
	Outputs    []grcPort      `yaml:"outputs,omitempty"`
	Asserts    []string       `yaml:"asserts,omitempty"`
	Templates  grcTemplates   `yaml:"templates"`
	Doc        string         `yaml:"documentation"`
	FileFormat int            `yaml:"file_format"`
}

type grcParameter struct {
	ID         string              `yaml:"id"`
	Label      string              `yaml:"label"`
	Type       string              `yaml:"dtype"`
	Default    string              `yaml:"default,omitempty"`
	Options    []string            `yaml:"options,flow,omitempty"`
	Labels     []string            `yaml:"option_labels,flow,omitempty"`
	Attributes map[string]flowList `yaml:"option_attributes,omitempty"`
	Hide       string              `yaml:"hide,omitempty"`
}

// flowList is written on one line.
type flowList []string

// MarshalYAML implements yaml.Marshaler.
func (l flowList) MarshalYAML() (any, error) {
	var node yaml.Node
	err := node.Encode([]string(l))
	node.Style = yaml.FlowStyle
	return &node, errors.WithStack(err)
}

type grcPort struct {
	Domain   string `yaml:"domain"`
	ID       string `yaml:"id,omitempty"`
	Label    string `yaml:"label,omitempty"`
	Type     string `yaml:"dtype,omitempty"`
	Vlen     string `yaml:"vlen,omitempty"`
	Count    string `yaml:"multiplicity,omitempty"`
	Optional bool   `yaml:"optional,omitempty"`
	Hide     string `yaml:"hide,omitempty"`
}

type grcTemplates struct {
	Imports   string   `yaml:"imports"`
	Make      string   `yaml:"make,omitempty"`
	Variable  string   `yaml:"var_make,omitempty"`
	Callbacks []string `yaml:"callbacks,omitempty"`
}

// grcBlocks returns a file for each Companion.
func grcBlocks(families []*family.Family) (tree, error) {
	files := tree{}
	for _, fam := range families {
		for _, c := range fam.Companions {
			f, err := newForm(c, fam, families)
			if err != nil {
				return nil, errors.Wrapf(err, "%s: Companion %q", fam.Stock, c.ID)
			}
			path := grcFolder + grcPrefix + c.ID + ".block.yml"
			if _, taken := files[path]; taken {
				return nil, errors.Errorf("%s: Companion %q is declared twice", fam.Stock, c.ID)
			}
			text, err := yaml.Dump(f.block(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
			if err != nil {
				return nil, errors.WithStack(err)
			}
			files[path] = "# " + notice + "\n" + string(text)
		}
	}
	return files, nil
}

func (f *form) block() grcBlock {
	b := grcBlock{
		ID: grcPrefix + f.ID, Label: f.Label + " (gocuda)", Category: "[gocuda]/" + string(f.Category),
		Flags: []string{"python"}, Asserts: f.asserts(), Templates: f.templates(), Doc: f.documentation(), FileFormat: 1,
	}
	if f.Variable != "" {
		f.makeVariable(&b)
		return b
	}
	if !f.Source {
		b.Inputs = f.ports(f.Inputs, f.byType("input", func(t family.Twin) string { return portType(t.In) }))
	}
	for _, name := range sortedKeys(f.family.Messages) {
		b.Inputs = append(b.Inputs, grcPort{Domain: "message", ID: name, Optional: true, Hide: f.HideMessages})
	}
	if !f.Sink {
		b.Outputs = f.ports(f.Outputs, f.byType("output", func(t family.Twin) string { return portType(t.Out) }))
	}
	// Last, because all the above may add attributes to the type field.
	b.Parameters = each(f.fields, f.parameter)
	return b
}

// makeVariable gives a block a value, which Companion both evaluates and writes into the program.
func (f *form) makeVariable(b *grcBlock) {
	call := "gocuda." + publicName(f.family) + "(" + strings.Join(each(f.family.Public(), f.argument), ", ") + ")"
	b.Flags, b.Parameters = append(b.Flags, "show_id"), each(f.fields, f.parameter)
	b.Value = "${" + strings.NewReplacer("${", "", "}", "").Replace(call) + "}"
	b.Templates = grcTemplates{Imports: b.Templates.Imports, Variable: "self.${id} = ${id} = " + fmt.Sprintf(f.Variable, call)}
}

func (f *form) parameter(field family.Field) grcParameter {
	p := grcParameter{
		ID: field.ID, Label: field.Label, Type: field.Type, Default: field.Default, Hide: field.Hide,
		Options: field.Options, Labels: field.Labels,
	}
	if field.For == "type" {
		p.Attributes = map[string]flowList{}
		for name, values := range f.attributes {
			p.Attributes[name] = values
		}
	}
	return p
}

func (f *form) ports(sockets []family.Socket, element string) []grcPort {
	if len(sockets) == 0 {
		sockets = []family.Socket{{}}
	}
	return each(sockets, func(s family.Socket) grcPort {
		return grcPort{
			Domain: "stream", Label: s.Label, Type: cmp.Or(s.Type, element), Vlen: cmp.Or(s.Vlen, f.value(family.Vlen.Name)),
			Count: s.Count, Optional: s.Optional,
		}
	})
}

func (f *form) asserts() (asserts []string) {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', 16, 64) }
	for _, field := range f.fields {
		if r := field.Range; r != nil {
			asserts = append(asserts, fmt.Sprintf("${%s <= %s <= %s}", number(r.Min), field.ID, number(r.Max)))
		}
	}
	return append(asserts, f.Asserts...)
}

func (f *form) templates() grcTemplates {
	imports := slices.Compact([]string{"from gnuradio import gocuda", "from gnuradio import " + stockModule(f.family.Stock)})

	class := f.byType("twin", func(t family.Twin) string { return publicName(t.Family) + t.Suffix })
	arguments := append(each(f.family.Public(), f.argument), "device=${device}")
	statements := []string{"gocuda." + cmp.Or(f.Twin, class) + "(" + strings.Join(arguments, ", ") + ")"}
	for _, call := range f.After {
		statements = append(statements, "self.${id}."+call)
	}

	var callbacks []string
	for _, s := range setters(f.family) {
		// A callback that is given takes the place of the derived one. Stock's blocks call no inherited setter.
		given := slices.ContainsFunc(f.Callbacks, func(call string) bool { return strings.HasPrefix(call, s.name+"(") })
		if given || s.params[0].Hidden || s.name == f.family.Inherits.Setter {
			continue
		}
		if passed := strings.Join(each(s.params, f.argument), ", "); strings.Contains(passed, "${") {
			callbacks = append(callbacks, s.name+"("+passed+")")
		}
	}
	return grcTemplates{
		Imports:   strings.Join(append(imports, f.Imports...), "\n"),
		Make:      strings.Join(statements, "\n"),
		Callbacks: append(callbacks, f.Callbacks...),
	}
}

// documentation leaves its paragraphs on one line each, because Companion wraps them to its dialog.
func (f *form) documentation() string {
	paragraphs := reflow(f.family.Doc, math.MaxInt)
	if f.Doc != "" {
		paragraphs = slices.Insert(paragraphs, 0, f.Doc)
	}
	if f.family.Differs != "" {
		paragraphs = append(paragraphs, "Unlike stock: "+f.family.Differs)
	}
	if f.family.Own() {
		paragraphs = append(paragraphs, ownNotice)
	}
	var fields []string
	for _, p := range f.family.Public() {
		switch field := f.field(p.Name); {
		case field == nil:
		case field.Label == title(p.Name):
			fields = append(fields, field.Label+": "+p.Doc)
		default:
			fields = append(fields, fmt.Sprintf("%s (%s): %s", field.Label, p.Name, p.Doc))
		}
	}
	if f.Variable == "" {
		fields = append(fields, "Device: "+deviceDoc)
	}
	return strings.Join(append(paragraphs, strings.Join(fields, "\n")), "\n\n")
}

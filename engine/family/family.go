// Package family is the language in which blocks are declared. One Family gives the engine its kernels, and the
// generator its Python classes, GRC blocks and reference page.
//
// The constructor and every setter check their Values against the family's Params, and then call its Build. That fills
// in a Recipe through a Builder: ports, steps, rate and tags. No sample passes through this package.
package family

import (
	"slices"
	"strings"

	"github.com/pkg/errors"

	"gocuda/engine/kernel"
)

// Family declares a stock block in all its type variants.
type Family struct {
	// Stock is the stock block's module and name, less the variant's suffix: "filter.fir_filter". A block
	// that stock does not have names the module gocuda: "gocuda.burst_extractor".
	Stock string
	// Internal marks a block that only a hier twin makes. Its class is not exported, and it has no reference entry.
	Internal bool
	// Doc opens with one sentence. An equation follows, indented by a tab.
	Doc string
	// Differs says where the twin's results or limits are not those of stock, and why.
	Differs  string
	Variants []Variant
	// Params are the constructor's arguments, in order.
	Params []Param
	// Example gives valid arguments for the generic tests, where their usual 4 for each number would be refused.
	Example Values
	// Presets are stock's other constructors of the same block.
	Presets []Preset
	// Messages are the input message ports.
	Messages Handlers
	// Publishes names the output message ports, for Builder.Publish and Builder.Publication.
	Publishes []string
	// Base names a hand-written subclass of Twin in python/gocuda/_adapters, as "streams.Head", from which the generated
	// classes derive. It turns objects into hidden parameters, and has the methods that no parameter describes.
	Base string
	// Inherits is stock's base class, Decimator or Interpolator, if the block has its methods.
	Inherits Parent
	// Methods lists those of the Base, for the reference page: "reset()".
	Methods []string
	// Companions are the stock GRC blocks that make it.
	Companions []Companion
	// Build states what the block computes. It runs again whenever a value changes. A family without one is a hier
	// block of twins, written in Python.
	Build func(*Builder)
}

// Name returns the family's name without its module.
func (f *Family) Name() string { return f.Stock[strings.LastIndex(f.Stock, ".")+1:] }

// Own reports whether the family has no counterpart in stock.
func (f *Family) Own() bool { return strings.HasPrefix(f.Stock, "gocuda.") }

// Parent is one of stock's base classes. Its Getter reads the Rate. Its Setter accepts only the present value, unless
// it is a parameter's Set too.
type Parent struct {
	// Base names the class in python/gocuda/_adapters that has the two methods.
	Base           string
	Getter, Setter string
}

// Stock's sync_decimator and sync_interpolator.
var (
	Decimator    = Parent{"rates.Decimator", "decimation", "set_decimation"}
	Interpolator = Parent{"rates.Interpolator", "interpolation", "set_interpolation"}
)

// Preset is a constructor that takes fewer arguments, because its name implies the others.
type Preset struct {
	// Suffix follows the variant's: "_fwd".
	Suffix string
	// Fixed holds the implied arguments, each a float64, int or bool.
	Fixed map[string]any
}

// Variant is one choice of types.
type Variant struct {
	// Suffix completes the name: "_ccf".
	Suffix string
	// Aliases are other suffixes under which stock offers the same block.
	Aliases      []string
	In, Out, Tap kernel.Type
}

var letters = map[byte]kernel.Type{
	'b': kernel.U8, 's': kernel.I16, 'i': kernel.I32, 'f': kernel.F32, 'c': kernel.CF32, 'd': kernel.F64, 'z': kernel.CF64,
}

// Suffixes returns the variants that stock's letters spell: input, output, then taps. A leading v is kept in the
// name alone. "ff=vff" makes vff an alias of ff.
func Suffixes(list string) (variants []Variant) {
	for _, word := range strings.Fields(list) {
		names := strings.Split(word, "=")
		types := strings.TrimPrefix(names[0], "v")
		letter := func(i int) kernel.Type { return letters[types[min(i, len(types)-1)]] }
		variant := Variant{Suffix: "_" + names[0], In: letter(0), Out: letter(1), Tap: letter(2)}
		for _, alias := range names[1:] {
			variant.Aliases = append(variant.Aliases, "_"+alias)
		}
		variants = append(variants, variant)
	}
	return variants
}

// Only returns the single variant of a family whose name has no suffix. A block that only moves items passes Untyped.
func Only(in, out kernel.Type) []Variant { return []Variant{{In: in, Out: out}} }

// Untyped is the type of a port that takes any items of the right size.
var Untyped kernel.Type

// Twin is one variant of a family.
type Twin struct {
	*Family
	Variant
}

// Name returns the stock block's name.
func (t Twin) Name() string { return t.Family.Name() + t.Suffix }

var families []*Family

// Register adds a family to the registry.
func Register(family Family) *Family {
	families = append(families, &family)
	return &family
}

// Families returns the registry, sorted by stock name.
func Families() []*Family {
	sorted := slices.Clone(families)
	slices.SortStableFunc(sorted, func(a, b *Family) int { return strings.Compare(a.Stock, b.Stock) })
	return sorted
}

// Find returns the twin that the engine runs under a name, which may be a preset's.
func Find(name string) (Twin, error) {
	for _, family := range families {
		for _, variant := range family.Variants {
			for _, preset := range append([]Preset{{}}, family.Presets...) {
				twin := Twin{family, variant}
				if twin.Suffix += preset.Suffix; family.Build != nil && twin.Name() == name {
					return twin, nil
				}
			}
		}
	}
	return Twin{}, errors.WithStack(BadArgument("no such block"))
}

package family

import (
	"math"
	"slices"

	"gocuda/engine/kernel"
)

// Types that only parameters have. In, Out and Tap stand for those of the variant.
var (
	Bool = kernel.Type{Name: "bool", Size: 1, Class: kernel.Unsigned}
	Text = kernel.Type{Name: "str"}
	// Object is a Python object. The engine never sees it: the family's Base turns it into hidden parameters.
	Object = kernel.Type{Name: "Any"}
	In     = kernel.Type{Name: "In"}
	Out    = kernel.Type{Name: "Out"}
	Tap    = kernel.Type{Name: "Tap"}
)

// Limits on what users may ask for.
const (
	MaxTaps       = 1 << 20
	MaxDecimation = 1 << 24
	MaxItemBytes  = 1 << 27
	MaxStreams    = 4096
)

// Range is the numbers from Min to Max.
type Range struct{ Min, Max float64 }

// Finite is the range of all numbers but NaN and the infinities.
var Finite = &Range{-math.MaxFloat64, math.MaxFloat64}

// Enum is a stock enumeration, whose members count up from First.
type Enum struct {
	// Class is its name in Python: "analog.gr_waveform_t". Its members lie in the same module.
	Class   string
	First   int
	Members []string
}

// Earlier is the default that stock has in releases before the version Than.
type Earlier struct {
	Than    string
	Default any
}

// Param is one argument of a constructor.
type Param struct {
	Name string
	Doc  string
	Type kernel.Type
	// Length, if set, makes it a list, and bounds that list's length.
	Length *Range
	// Range bounds the real part of the value, or of each element, and asks that it be finite.
	Range *Range
	Enum  *Enum
	// Choices, if set, are the only strings that a Text may be.
	Choices []string
	// Default is a float64, int, bool, string or []float64; nil makes the argument required. An Object's is Python source.
	Default any
	Earlier *Earlier
	// Hidden keeps it out of the constructor. A setter, the family's Base, a message or a tag sets it.
	Hidden bool

	// Get and Set name stock's methods. Parameters with the same Set are that method's arguments, in order.
	Get, Set string
	// SetArg is the setter's keyword, where it is not Name.
	SetArg string
	// SetOptional gives the setter's argument the Default too.
	SetOptional bool
	// SetReports makes the setter return whether it took the value, and not raise.
	SetReports bool
	// Moves marks a value that changes as the stream runs. Its getter reads Builder.Report or Builder.Gauge.
	Moves bool
}

// Vlen is the vector length that most stock blocks take.
var Vlen = Param{
	Name: "vlen", Type: kernel.I64, Range: &Range{1, MaxItemBytes}, Default: 1, Doc: "Elements in each item.",
}

// ItemSize is the size of an untyped block's items.
var ItemSize = Param{Name: "itemsize", Type: kernel.I64, Range: &Range{1, MaxItemBytes}, Doc: "Bytes in each item."}

// Threads is the count of threads that stock's FFT blocks take.
var Threads = Param{
	Name: "nthreads", Type: kernel.I32, Range: &Range{Min: 1, Max: math.MaxInt32}, Default: 1,
	Get: "nthreads", Set: "set_nthreads", SetArg: "n", Doc: "Accepted as in stock, and not used.",
}

// Value is an argument: one number or string, or a list of them. Data holds the numbers, as an array of Type.
type Value struct {
	Type  kernel.Type
	Data  []byte
	Texts []string
	List  bool
}

// Number returns a value of one real number.
func Number(x float64) Value { return Scalar(complex(x, 0)) }

// Scalar returns a value of one number.
func Scalar(z complex128) Value { return Value{Type: kernel.CF64, Data: kernel.CF64.Encode(z)} }

// List returns a value that is a list of numbers.
func List(numbers ...complex128) Value {
	return Value{Type: kernel.CF64, Data: kernel.CF64.Encode(numbers...), List: true}
}

// Len returns how many numbers the value holds.
func (v Value) Len() int { return len(v.Data) / max(int(v.Type.Size), 1) }

// Numbers decodes the value. An integer of more than 53 bits is rounded.
func (v Value) Numbers() []complex128 { return v.Type.Decode(v.Data) }

// Reals converts real numbers to complex ones, which is how parameters and tables take them.
func Reals(numbers []float64) []complex128 {
	list := make([]complex128, len(numbers))
	for i, x := range numbers {
		list[i] = complex(x, 0)
	}
	return list
}

// Floats returns the real parts of a parameter's numbers.
func Floats(numbers []complex128) []float64 {
	list := make([]float64, len(numbers))
	for i, x := range numbers {
		list[i] = real(x)
	}
	return list
}

// Values are arguments by name.
type Values map[string]Value

// TypeOf returns a parameter's type in this variant.
func (v Variant) TypeOf(p Param) kernel.Type {
	if t, symbolic := map[kernel.Type]kernel.Type{In: v.In, Out: v.Out, Tap: v.Tap}[p.Type]; symbolic {
		return t
	}
	return p.Type
}

// Param returns the parameter of a name.
func (t Twin) Param(name string) (Param, error) {
	i := slices.IndexFunc(t.Params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Param{}, badf("has no parameter %.80q", name)
	}
	return t.Params[i], nil
}

// Public returns the parameters of the constructor.
func (f *Family) Public() []Param {
	return slices.DeleteFunc(slices.Clone(f.Params), func(p Param) bool { return p.Hidden })
}

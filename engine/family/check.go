package family

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"gocuda/engine/kernel"
)

// BadArgument is an error in what the caller passed, as opposed to a fault.
type BadArgument string

func (e BadArgument) Error() string { return string(e) }

func badf(format string, args ...any) error {
	return errors.WithStack(BadArgument(fmt.Sprintf(format, args...)))
}

// Arguments checks a constructor's arguments, and returns them with the defaults filled in.
func (t Twin) Arguments(given Values) (Values, error) {
	values, err := t.Check(given)
	if err != nil {
		return nil, err
	}
	for _, p := range t.Params {
		if _, ok := values[p.Name]; ok || p.Type == Object {
			continue
		}
		switch number := p.Default.(type) {
		case float64:
			values[p.Name] = Number(number)
		case int:
			values[p.Name] = Number(float64(number))
		case bool:
			values[p.Name] = Number(map[bool]float64{true: 1}[number])
		case string:
			values[p.Name] = Value{Texts: []string{number}}
		case []float64:
			values[p.Name] = List(Reals(number)...)
		default:
			return nil, badf("%s is missing", p.Name)
		}
	}
	return values, nil
}

// Changes checks a setter's arguments.
func (t Twin) Changes(given Values) (Values, error) {
	for name := range given {
		if p, err := t.Param(name); err == nil && p.Set == "" && !p.Hidden {
			return nil, badf("%s cannot be changed", name)
		}
	}
	return t.Check(given)
}

// Check returns the values, each converted to its parameter's type. A flag is then 0 or 1.
func (t Twin) Check(given Values) (Values, error) {
	values := Values{}
	for name, value := range given {
		p, err := t.Param(name)
		if err != nil {
			return nil, err
		}
		if values[name], err = p.check(t.TypeOf(p), value); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (p Param) check(t kernel.Type, value Value) (Value, error) {
	count := float64(value.Len() + len(value.Texts))
	switch {
	case t == Text && value.Len() > 0:
		return value, badf("%s must be a string, got %s", p.Name, format(value.Type.Decode(value.Data[:value.Type.Size])[0]))
	case t != Text && len(value.Texts) > 0:
		return value, badf("%s must be a number, got %.80q", p.Name, value.Texts[0])
	case p.Length == nil && (value.List || count != 1):
		return value, badf("%s must be one number, got a list of %.0f", p.Name, count)
	case p.Length != nil && !value.List:
		return value, badf("%s must be a list, got one number", p.Name)
	case p.Length != nil && p.Length.refuses(count) != "":
		return value, badf("the length of %s must be %s, got %.0f", p.Name, p.Length.refuses(count), count)
	}
	for _, text := range value.Texts {
		if p.Choices != nil && !slices.Contains(p.Choices, text) {
			return value, badf("%s must be one of %s, got %.80q", p.Name, strings.Join(p.Choices, ", "), text)
		}
	}
	numbers := value.Numbers()
	for i, number := range numbers {
		if t.Part() == kernel.F32 {
			numbers[i] = complex128(complex64(number))
		}
		wanted := p.refuses(t, numbers[i])
		// The largest 64-bit integers round up to these, and so pass the range's check.
		if value.Type != t && (t == kernel.I64 && number == 0x1p63 || t == kernel.U64 && number == 0x1p64) {
			wanted = "below " + format(number)
		}
		if wanted != "" {
			name := p.Name
			if value.List {
				name = fmt.Sprintf("%s[%d]", name, i)
			}
			return value, badf("%s must be %s, got %s", name, wanted, format(number))
		}
		if t == Bool && number != 0 {
			numbers[i] = 1
		}
	}
	// A 64-bit integer has bits that the numbers lack.
	if !t.Integer() || t.Size < 8 || !value.Type.ReadsAs(t) {
		value.Data = t.Encode(numbers...)
	}
	value.Type = t
	return value, nil
}

// refuses returns what a number should have been, such as "finite", or "" if it is acceptable.
func (p Param) refuses(t kernel.Type, number complex128) string {
	x := real(number)
	switch {
	case t.Class != kernel.Complex && imag(number) != 0:
		return "real"
	case p.Range != nil && (cmplx.IsNaN(number) || cmplx.IsInf(number)):
		return "finite"
	case t.Integer() && x != math.Trunc(x):
		return "a whole number"
	case p.Enum != nil && (x < float64(p.Enum.First) || x >= float64(p.Enum.First+len(p.Enum.Members))):
		return "a member of " + p.Enum.Class
	case p.Range != nil && p.Range.refuses(x) != "":
		return p.Range.refuses(x)
	case t.Class == kernel.Signed:
		half := math.Ldexp(1, int(8*t.Size-1))
		return (&Range{-half, half - 1}).refuses(x)
	case t.Class == kernel.Unsigned:
		return (&Range{0, math.Ldexp(1, int(8*t.Size)) - 1}).refuses(x)
	}
	return ""
}

func (r *Range) refuses(x float64) string {
	switch {
	case x < r.Min:
		return "at least " + format(complex(r.Min, 0))
	case x > r.Max:
		return "at most " + format(complex(r.Max, 0))
	}
	return ""
}

func format(number complex128) string {
	switch x := real(number); {
	case imag(number) != 0:
		return fmt.Sprintf("(%g%+gj)", x, imag(number))
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatFloat(x, 'f', -1, 64)
	default:
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
}

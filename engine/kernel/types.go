// Package kernel is the vocabulary that shapes and the planner share: element types, spans, arguments and source files.
// A Shape gives the planner a Form, which has its source, the Fields that it reads at launch, and its footprint.
// The prelude, in the .cu files here, makes one kernel text serve CUDA, OpenCL C and C11.
package kernel

import (
	"encoding/binary"
	"math"
	"slices"
)

// Class tells how a type's bits are read.
type Class int

// The classes of Type.
const (
	Signed Class = iota + 1
	Unsigned
	Real
	Complex
)

// Type is the type of a stream's elements, or of an argument. Name is its name in kernels.
type Type struct {
	Name  string
	Size  int64
	Class Class
}

// The types of the prelude.
var (
	U8   = Type{"u8", 1, Unsigned}
	I8   = Type{"i8", 1, Signed}
	I16  = Type{"i16", 2, Signed}
	I32  = Type{"i32", 4, Signed}
	I64  = Type{"i64", 8, Signed}
	U64  = Type{"u64", 8, Unsigned}
	F32  = Type{"f32", 4, Real}
	F64  = Type{"f64", 8, Real}
	CF32 = Type{"cf32", 8, Complex}
	CF64 = Type{"cf64", 16, Complex}
)

// Types lists them all.
var Types = []Type{U8, I8, I16, I32, I64, U64, F32, F64, CF32, CF64}

// Integer reports whether the type holds whole numbers.
func (t Type) Integer() bool { return t.Class == Signed || t.Class == Unsigned }

// Part returns the type of a complex type's real part, and any other type unchanged.
func (t Type) Part() Type {
	switch t {
	case CF32:
		return F32
	case CF64:
		return F64
	}
	return t
}

// ReadsAs reports whether C's own conversion to another type keeps an element's bits.
func (t Type) ReadsAs(other Type) bool {
	return t == other || t.Integer() && other.Integer() && t.Size == other.Size
}

// Encode returns the values as the device stores them in this type.
func (t Type) Encode(values ...complex128) []byte {
	data := make([]byte, 0, int64(len(values))*t.Size)
	for _, v := range values {
		data = t.Part().appendPart(data, real(v))
		if t.Class == Complex {
			data = t.Part().appendPart(data, imag(v))
		}
	}
	return data
}

func (t Type) appendPart(data []byte, v float64) []byte {
	var bits uint64
	switch t {
	case F32:
		bits = uint64(math.Float32bits(float32(v)))
	case F64:
		bits = math.Float64bits(v)
	default:
		if bits = uint64(int64(v)); v >= 0x1p63 {
			bits = uint64(min(v, math.Nextafter(0x1p64, 0)))
		}
	}
	return binary.LittleEndian.AppendUint64(data, bits)[:int64(len(data))+t.Size]
}

// Decode returns the values that Encode would store as this data.
func (t Type) Decode(data []byte) (values []complex128) {
	values = slices.Grow(values, len(data)/max(int(t.Size), 1))
	for part := t.Part(); len(values) < cap(values) && int64(len(data)) >= t.Size; data = data[t.Size:] {
		value := complex(part.decodePart(data), 0)
		if t.Class == Complex {
			value = complex(real(value), part.decodePart(data[part.Size:]))
		}
		values = append(values, value)
	}
	return values
}

func (t Type) decodePart(data []byte) float64 {
	var word [8]byte
	copy(word[:], data[:t.Size])
	switch bits, unused := binary.LittleEndian.Uint64(word[:]), 64-8*t.Size; {
	case t == F32:
		return float64(math.Float32frombits(uint32(bits)))
	case t == F64:
		return math.Float64frombits(bits)
	case t.Class == Signed:
		return float64(int64(bits) << unused >> unused)
	default:
		return float64(bits)
	}
}

// Span is the element indices from Lo up to, but not including, Hi. Streams are zero before index 0.
type Span struct{ Lo, Hi int64 }

// Len returns the number of indices.
func (s Span) Len() int64 { return max(s.Hi-s.Lo, 0) }

// Empty reports whether the span holds no index.
func (s Span) Empty() bool { return s.Hi <= s.Lo }

// Union returns the smallest span that covers both.
func (s Span) Union(other Span) Span {
	switch {
	case s.Empty():
		return other
	case other.Empty():
		return s
	}
	return Span{min(s.Lo, other.Lo), max(s.Hi, other.Hi)}
}

// Rows returns the rows of a given width that the span touches.
func (s Span) Rows(width int64) Span { return Span{s.Lo / width, CeilDiv(s.Hi, width)} }

// Times is the inverse of Rows: it converts a span of rows of a given width to a span of elements.
func (s Span) Times(width int64) Span { return Span{s.Lo * width, s.Hi * width} }

// CeilDiv divides a count, and rounds up.
func CeilDiv(count, by int64) int64 { return (count + by - 1) / by }

// GCD returns the greatest common divisor of two numbers that are not negative. That of 0 and another is the other.
func GCD(a, b int64) int64 {
	for b > 0 {
		a, b = b, a%b
	}
	return a
}

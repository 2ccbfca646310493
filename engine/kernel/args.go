package kernel

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Field is a value that reaches a kernel at launch, as p.Name. Changing it compiles nothing.
type Field struct {
	Name string
	Type Type
	Data []byte
	// Table puts Data, an array of Type, in device memory. The field then holds its address.
	Table bool
	// Once means that no other epoch will have the same table.
	Once bool
}

// Arg is one argument of a block's kernel function: a C expression, and the fields that it reads.
// The expression may use n, the index of the element being computed.
type Arg struct {
	Expr   string
	Fields []Field
	// Steady, if set, is a quicker way to write Expr.
	Steady Steady
}

// Index passes the index of the element being computed.
var Index = Arg{Expr: "n"}

// Const passes a number that is fixed for the block's life, so that the compiler can fold it.
func Const(value int64) Arg { return Arg{Expr: fmt.Sprint(value)} }

// Scalar passes a value.
func Scalar(name string, t Type, value complex128) Arg {
	return Arg{Expr: "p." + name, Fields: []Field{{Name: name, Type: t, Data: t.Encode(value)}}}
}

// Float passes a real number in single precision.
func Float(name string, value float64) Arg { return Scalar(name, F32, complex(value, 0)) }

// Integer passes a 64-bit integer with all its bits.
func Integer(name string, value int64) Arg {
	return Arg{Expr: "p." + name, Fields: []Field{{Name: name, Type: I64, Data: binary.LittleEndian.AppendUint64(nil, uint64(value))}}}
}

// Table passes a pointer to an array.
func Table(name string, t Type, values []complex128) Arg {
	return Arg{
		Expr:   fmt.Sprintf("AT(const %s, p.%s)", t.Name, name),
		Fields: []Field{{Name: name, Type: t, Data: t.Encode(values...), Table: true}},
	}
}

// Words passes a pointer to an array of 64-bit words, with all their bits.
func Words[T ~uint64](name string, words []T) Arg {
	table := Table(name, U64, nil)
	for _, word := range words {
		table.Fields[0].Data = binary.LittleEndian.AppendUint64(table.Fields[0].Data, uint64(word))
	}
	return table
}

// Cycle passes values[n % len(values)] for element n: one value for each element of a vector.
func Cycle(name string, t Type, values []complex128) Arg {
	if len(values) == 1 {
		return Scalar(name, t, values[0])
	}
	table := Table(name, t, values)
	table.Steady = Steady{Expr: fmt.Sprintf("%s[(i64)((u64)s->run %% %d) + (n - s->run)]", table.Expr, len(values)), Period: int64(len(values))}
	table.Expr += fmt.Sprintf("[(u64)n %% %d]", len(values))
	return table
}

// Angle is a fraction of a turn in 64-bit fixed point. Sums wrap as angles do, and never drift.
type Angle uint64

// Turns returns the angle of a finite number of turns.
func Turns(turns float64) Angle {
	fraction := turns - math.Round(turns)
	return Angle(int64(math.Ldexp(fraction, 63))) << 1
}

// Radians returns the angle of a finite number of radians.
func Radians(radians float64) Angle { return Turns(radians / (2 * math.Pi)) }

// Radians returns the angle between -π and π.
func (a Angle) Radians() float64 { return math.Ldexp(float64(int64(a)), -63) * math.Pi }

// Oscillator is a phase that grows by Step with each element, from Phase at index 0.
type Oscillator struct{ Phase, Step Angle }

// At returns the phase at an index.
func (o Oscillator) At(index int64) Angle { return o.Phase + o.Step*Angle(index) }

// Arg passes the phase at each element, as an Angle.
func (o Oscillator) Arg() Arg {
	phase, step := Integer("phase", int64(o.Phase)), Integer("step", int64(o.Step))
	return Arg{Expr: "((Angle)p.phase + (Angle)p.step * (Angle)n)", Fields: append(phase.Fields, step.Fields...)}
}

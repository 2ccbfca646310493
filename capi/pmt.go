package main

import (
	"encoding/binary"
	"fmt"
	"math"

	"gocuda/engine/family"
)

// The first byte of a serialized PMT gives its type.
const (
	pmtTrue       = 0
	pmtFalse      = 1
	pmtSymbol     = 2
	pmtDouble     = 4
	pmtNil        = 6
	pmtPair       = 7
	pmtDictionary = 9
	pmtUniform    = 10
)

// pmtComplex64 is the type of a uniform vector's elements.
const pmtComplex64 = 10

// appendPMT serializes the content of a family.Published.
func appendPMT(to []byte, content any) []byte {
	switch value := content.(type) {
	case nil:
		return append(to, pmtNil)
	case bool:
		return append(to, map[bool]byte{true: pmtTrue, false: pmtFalse}[value])
	case float64:
		return binary.BigEndian.AppendUint64(append(to, pmtDouble), math.Float64bits(value))
	case string:
		return append(binary.BigEndian.AppendUint16(append(to, pmtSymbol), uint16(len(value))), value...)
	case []complex64:
		// After the length come a count of padding bytes, and those.
		to = append(binary.BigEndian.AppendUint32(append(to, pmtUniform, pmtComplex64), uint32(len(value))), 1, 0)
		for _, z := range value {
			to = binary.BigEndian.AppendUint32(to, math.Float32bits(real(z)))
			to = binary.BigEndian.AppendUint32(to, math.Float32bits(imag(z)))
		}
		return to
	case family.Pair:
		return appendPMT(appendPMT(append(to, pmtPair), value.First), value.Second)
	case family.Dictionary:
		for _, entry := range value {
			to = appendPMT(append(to, pmtDictionary), entry)
		}
		return append(to, pmtNil)
	}
	panic(fmt.Sprintf("a message cannot hold a %T", content))
}

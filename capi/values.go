package main

// #include "gocuda.h"
import "C"

import (
	"unsafe"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

//export gocuda_values_new
func gocuda_values_new() *C.gocuda_values { return (*C.gocuda_values)(newHandle(family.Values{})) }

//export gocuda_values_free
func gocuda_values_free(values *C.gocuda_values) { release[family.Values](unsafe.Pointer(values)) }

func valuesOf(handle *C.gocuda_values) family.Values {
	return lookUp[family.Values](unsafe.Pointer(handle))
}

func bytesOf(text C.gocuda_text, count C.size_t) []byte {
	return array((*byte)(unsafe.Pointer(text)), count)
}

//export gocuda_values_put
func gocuda_values_put(values *C.gocuda_values, name C.gocuda_text, pairs C.gocuda_numbers, count C.size_t, list C.int) *C.gocuda_error {
	return try(func() error {
		valuesOf(values)[C.GoString(name)] = valueFromC(pairs, count, list)
		return nil
	})
}

func valueFromC(pairs C.gocuda_numbers, count C.size_t, list C.int) family.Value {
	numbers := array((*complex128)(unsafe.Pointer(pairs)), count)
	return family.Value{Type: kernel.CF64, Data: kernel.CF64.Encode(numbers...), List: list != 0}
}

//export gocuda_values_put_text
func gocuda_values_put_text(values *C.gocuda_values, name, text C.gocuda_text, bytes C.size_t, list C.int) *C.gocuda_error {
	return try(func() error {
		v, value := valuesOf(values), family.Value{List: list != 0}
		if value.List {
			value.Texts = v[C.GoString(name)].Texts
		}
		if text != nil {
			value.Texts = append(value.Texts, string(bytesOf(text, bytes)))
		}
		v[C.GoString(name)] = value
		return nil
	})
}

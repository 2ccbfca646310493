package main

// #include "gocuda.h"
import "C"

import (
	"slices"
	"unsafe"

	pointer "github.com/mattn/go-pointer"

	"gocuda/engine/block"
)

//export gocuda_values_new
func gocuda_values_new() *C.gocuda_values { return (*C.gocuda_values)(pointer.Save(block.Values{})) }

//export gocuda_values_free
func gocuda_values_free(values *C.gocuda_values) { release[block.Values](unsafe.Pointer(values)) }

func withValues(values *C.gocuda_values, call func(block.Values) error) error {
	return with(unsafe.Pointer(values), call)
}

//export gocuda_values_put
func gocuda_values_put(values *C.gocuda_values, name C.gocuda_text, pairs C.gocuda_numbers, count C.size_t, list C.int) *C.gocuda_error {
	return try(func() error {
		if pairs == nil && count > 0 {
			return errNull
		}
		return withValues(values, func(v block.Values) error {
			numbers := unsafe.Slice((*complex128)(unsafe.Pointer(pairs)), count)
			v[C.GoString(name)] = block.Value{Numbers: slices.Clone(numbers), List: list != 0}
			return nil
		})
	})
}

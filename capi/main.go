// Command capi is the engine as a C shared library. gocuda.h documents it.
package main

// #include <stdlib.h>
// #include <string.h>
// #include "gocuda.h"
//
// // One block of memory, so that gocuda_free frees it all.
// static gocuda_error *new_error(gocuda_error_kind kind, _GoString_ message) {
//   size_t length = _GoStringLen(message);
//   gocuda_error *error = calloc(1, sizeof *error + length + 1);
//   if (error) {
//     error->kind = kind;
//     error->message = memcpy(error + 1, _GoStringPtr(message), length);
//   }
//   return error;
// }
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/family"
	"gocuda/engine/report"
)

func main() {}

// guarded runs a call, and returns its error or its panic.
func guarded(call func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case family.BadArgument:
			err = cause
		default:
			err = report.Panicked(cause)
		}
	}()
	return call()
}

// try runs a call, and returns its failure as a value.
func try(call func() error) *C.gocuda_error { return toC(guarded(call)) }

// orFault runs a call that has no way to return an error, and reports a failure as a fault.
func orFault(call func() error) {
	if err := guarded(call); err != nil {
		report.Fault(err)
	}
}

func toC(err error) *C.gocuda_error {
	if err == nil {
		return nil
	}
	if errors.As(err, new(family.BadArgument)) {
		return C.new_error(C.GOCUDA_BAD_ARGUMENT, err.Error())
	}
	return C.new_error(C.GOCUDA_FAULT, err.Error())
}

var errNull = errors.WithStack(family.BadArgument("gocuda: a pointer is NULL"))

// give stores a result in the caller's memory, as plain bytes. Storing a pointer would show the garbage collector what
// lay there before, and if that looks like one of Go's, the process ends.
func give[T any](place *T, result T) {
	size := unsafe.Sizeof(result)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(place)), size), unsafe.Slice((*byte)(unsafe.Pointer(&result)), size))
}

// array returns the caller's memory. If there can be none such, it ends the call, whose error is then a bad argument.
func array[T any, N ~int32 | ~int64 | ~uint64](first *T, count N) []T {
	const largest = 1 << 40
	if count < 0 || uint64(count) > largest || first == nil && count > 0 {
		panic(family.BadArgument(fmt.Sprintf("gocuda: an array at %p cannot have %d elements", first, count)))
	}
	return unsafe.Slice(first, count)
}

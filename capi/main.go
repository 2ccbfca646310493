// Command capi is the engine as a C shared library, which gocuda.h documents. Each export converts its arguments, calls
// the engine, and writes the results to the caller's memory. Samples stay in the caller's buffers.
//
// Exports run under try or orFault, so that no panic reaches C. The helpers that check C's handles and pointers end a
// call early by panicking with a family.BadArgument.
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

// try runs a call, and returns its failure as a C error.
func try(call func() error) *C.gocuda_error {
	switch err := guarded(call); {
	case err == nil:
		return nil
	case errors.As(err, new(family.BadArgument)):
		return C.new_error(C.GOCUDA_BAD_ARGUMENT, err.Error())
	default:
		return C.new_error(C.GOCUDA_FAULT, err.Error())
	}
}

// orFault runs a call that has no way to return an error, and reports a panic as a fault.
func orFault(call func()) {
	if err := guarded(func() error { call(); return nil }); err != nil {
		report.Fault(err)
	}
}

func notNull[T any](pointer *T) {
	if pointer == nil {
		panic(family.BadArgument("gocuda: a pointer is NULL"))
	}
}

// store writes a result to the caller's memory as plain bytes. A pointer assignment's write barrier would pass the old,
// uninitialised content to the garbage collector, which aborts if that looks like a stale Go pointer.
func store[T any](place *T, result T) {
	size := unsafe.Sizeof(result)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(place)), size), unsafe.Slice((*byte)(unsafe.Pointer(&result)), size))
}

// array checks a C array's pointer and length, and returns it as a slice, without copying.
func array[T any, N ~int32 | ~int64 | ~uint64](first *T, count N) []T {
	const largest = 1 << 40
	if count < 0 || uint64(count) > largest || first == nil && count > 0 {
		panic(family.BadArgument(fmt.Sprintf("gocuda: an array at %p cannot have %d elements", first, count)))
	}
	return unsafe.Slice(first, count)
}

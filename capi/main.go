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
	"unsafe"

	pointer "github.com/mattn/go-pointer"
	"github.com/pkg/errors"

	"gocuda/engine"
	"gocuda/engine/block"
)

func main() {}

// try runs a call, and returns its error or its panic as a value.
func try(call func() error) (result *C.gocuda_error) {
	defer func() {
		if cause := recover(); cause != nil {
			result = toC(engine.Panicked(cause))
		}
	}()
	return toC(call())
}

// orFault runs a call that has no way to return an error, and reports a failure as a fault.
func orFault(call func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			engine.Fault(engine.Panicked(cause))
		}
	}()
	if err := call(); err != nil {
		engine.Fault(err)
	}
}

func toC(err error) *C.gocuda_error {
	if err == nil {
		return nil
	}
	if errors.As(err, new(block.BadArgument)) {
		return C.new_error(C.GOCUDA_BAD_ARGUMENT, err.Error())
	}
	return C.new_error(C.GOCUDA_FAULT, err.Error())
}

var errNull = errors.WithStack(block.BadArgument("gocuda: a pointer is NULL"))

// with runs a call on what a handle stands for.
func with[T any](handle unsafe.Pointer, call func(T) error) error {
	value, ok := pointer.Restore(handle).(T)
	if !ok {
		return errors.WithStack(block.BadArgument("gocuda: a handle is NULL, freed or of the wrong kind"))
	}
	return call(value)
}

// release frees a handle, if it stands for a T.
func release[T any](handle unsafe.Pointer) {
	if _, ok := pointer.Restore(handle).(T); ok {
		pointer.Unref(handle)
	}
}

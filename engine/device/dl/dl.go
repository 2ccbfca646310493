// Package dl loads shared libraries at run time, so that none is needed to install or to import.
package dl

// #cgo LDFLAGS: -ldl
// #include <dlfcn.h>
// #include <stdlib.h>
// #include <string.h>
//
// // dlerror belongs to the thread, and a goroutine may move between two calls.
// static void *open_library(const char *name, char **error) {
//   void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
//   if (!library) *error = strdup(dlerror());
//   return library;
// }
import "C"

import (
	"unsafe"

	"github.com/pkg/errors"
)

// Library is a shared library. It stays loaded for good.
type Library struct {
	// Name is the candidate that loaded.
	Name   string
	handle unsafe.Pointer
}

// Open loads the first of the candidates that it can. The error is that of the first.
func Open(candidates ...string) (*Library, error) {
	var first error
	for _, candidate := range candidates {
		name := C.CString(candidate)
		var message *C.char
		handle := C.open_library(name, &message)
		C.free(unsafe.Pointer(name))
		if handle != nil {
			return &Library{candidate, handle}, nil
		}
		if first == nil {
			first = errors.New(C.GoString(message))
		}
		C.free(unsafe.Pointer(message))
	}
	return nil, first
}

// Symbol returns a function's address, or nil.
func (l *Library) Symbol(name string) unsafe.Pointer {
	symbol := C.CString(name)
	defer C.free(unsafe.Pointer(symbol))
	return C.dlsym(l.handle, symbol)
}

// Bind stores each function's address in its C function pointer.
func (l *Library) Bind(functions map[string]**[0]byte) error {
	for name, pointer := range functions {
		if *pointer = (*[0]byte)(l.Symbol(name)); *pointer == nil {
			return errors.Errorf("%s has no %s", l.Name, name)
		}
	}
	return nil
}

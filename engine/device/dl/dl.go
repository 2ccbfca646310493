// Package dl loads shared libraries at run time, so that none is needed to install or to import.
package dl

// #cgo LDFLAGS: -ldl
// #define _GNU_SOURCE
// #include <dlfcn.h>
// #include <stdlib.h>
// #include <string.h>
//
// // dlerror belongs to the thread, and a goroutine may move between two calls.
// static void *open_library(const char *name, int flags, char **error) {
//   void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | flags);
//   if (!library) *error = strdup(dlerror());
//   return library;
// }
//
// static const char *file_of(void *symbol) {
//   Dl_info info;
//   return dladdr(symbol, &info) ? info.dli_fname : "";
// }
import "C"

import (
	"os"
	"unsafe"

	"github.com/pkg/errors"
)

// Library is a loaded shared library.
type Library struct {
	// Name is the candidate that loaded.
	Name   string
	handle unsafe.Pointer
}

// Open loads the first of the candidates that it can. The error is that of the first.
func Open(candidates ...string) (*Library, error) { return open(0, candidates...) }

func open(flags C.int, candidates ...string) (*Library, error) {
	var first error
	for _, candidate := range candidates {
		name := C.CString(candidate)
		var message *C.char
		handle := C.open_library(name, flags, &message)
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

// Copy loads a second instance of the library, which shares no state with the first. It finds the library's file through
// one of its symbols, and copies that to path.
func (l *Library) Copy(symbol, path string) (*Library, error) {
	content, err := os.ReadFile(C.GoString(C.file_of(l.Symbol(symbol))))
	if err == nil {
		err = os.WriteFile(path, content, 0o700)
	}
	if err != nil {
		return nil, errors.WithStack(err)
	}
	// Where the program itself links the library, the copy's calls would otherwise go to that one.
	if program := new(Library); program.Symbol(symbol) != nil {
		return open(C.RTLD_DEEPBIND, path)
	}
	return Open(path)
}

// Close unloads the library. None of its code may run afterwards.
func (l *Library) Close() { C.dlclose(l.handle) }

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

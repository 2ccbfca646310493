// Package env reads the process's environment as it is now. Package os reads a copy that Go made when it was
// loaded, and so misses what Python has set since.
package env

// #include <stdlib.h>
import "C"

import "unsafe"

// Get returns a variable, or fallback if it is unset or empty.
func Get(name, fallback string) string {
	key := C.CString(name)
	defer C.free(unsafe.Pointer(key))
	if value := C.GoString(C.getenv(key)); value != "" {
		return value
	}
	return fallback
}

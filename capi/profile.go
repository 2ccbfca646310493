package main

// #include "gocuda.h"
import "C"
import "gocuda/engine/backend"

//export gocuda_profile
func gocuda_profile(result **C.char) *C.gocuda_error {
	return try(func() error {
		if result == nil {
			return errNull
		}
		made, path, err := backend.MakeProfile()
		if err == nil {
			give(result, asJSON(func() any { return map[string]any{"path": path, "devices": made.Devices} }))
		}
		return err
	})
}

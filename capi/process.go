package main

// #include <stdlib.h>
// #include "gocuda.h"
//
// static void call_logger(gocuda_logger logger, gocuda_level level, gocuda_text line) { logger(level, line); }
import "C"

import (
	"encoding/json"
	"unsafe"

	"gocuda/engine/backend"
	"gocuda/engine/island"
	"gocuda/engine/report"

	"github.com/pkg/errors"
)

//export gocuda_abi_version
func gocuda_abi_version() C.int { return C.GOCUDA_ABI_VERSION }

//export gocuda_free
func gocuda_free(memory unsafe.Pointer) { C.free(memory) }

//export gocuda_set_logger
func gocuda_set_logger(logger C.gocuda_logger) {
	if logger == nil {
		report.SetLogger(nil)
		return
	}
	report.SetLogger(func(level report.Level, line string) {
		text := C.CString(line)
		defer C.free(unsafe.Pointer(text))
		C.call_logger(logger, C.gocuda_level(level), text)
	})
}

//export gocuda_fault
func gocuda_fault(message C.gocuda_text) { report.Fault(errors.New(C.GoString(message))) }

// asJSON returns what a call makes, or null if it fails.
func asJSON(call func() any) *C.char {
	text := []byte("null")
	orFault(func() error {
		encoded, err := json.Marshal(call())
		if err == nil {
			text = encoded
		}
		return errors.WithStack(err)
	})
	return C.CString(string(text))
}

//export gocuda_report
func gocuda_report() *C.char {
	return asJSON(func() any {
		return map[string]any{"stats": report.ReadStats(), "faults": report.FaultCount(), "errors": append([]string{}, report.Faults()...)}
	})
}

//export gocuda_device
func gocuda_device(name C.gocuda_text, description **C.char) *C.gocuda_error {
	return try(func() error {
		if description == nil {
			return errNull
		}
		d, err := backend.Open(C.GoString(name))
		if err == nil {
			give(description, asJSON(func() any { return map[string]string{"name": d.Info().Name, "model": d.Info().Model} }))
		}
		return errors.WithMessage(err, "gocuda")
	})
}

//export gocuda_diagnose
func gocuda_diagnose() *C.char { return asJSON(func() any { return backend.Diagnose() }) }

//export gocuda_explain
func gocuda_explain(handles **C.gocuda_block, count C.size_t) *C.char {
	var text string
	orFault(func() error {
		blocks, err := blocksOf(handles, count)
		var ids []int64
		for _, b := range blocks {
			ids = append(ids, b.ID())
		}
		if err == nil {
			text = report.Explain(ids...)
		}
		return err
	})
	return C.CString(text)
}

//export gocuda_rehearse
func gocuda_rehearse(handle *C.gocuda_block, batch C.gocuda_text, bytes C.size_t, rounds, fuse C.int, result **C.char) *C.gocuda_error {
	return try(func() error {
		if batch == nil || result == nil {
			return errNull
		}
		return withTwin(handle, func(t *twin) error {
			found, err := t.TimeKernels(array((*byte)(unsafe.Pointer(batch)), bytes), int(rounds), fuse != 0)
			if err == nil {
				give(result, asJSON(func() any { return found }))
			}
			return err
		})
	})
}

//export gocuda_shutdown
func gocuda_shutdown() {
	orFault(func() error {
		island.Shutdown()
		return nil
	})
}

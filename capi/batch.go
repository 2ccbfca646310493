package main

// #include "gocuda.h"
import "C"

import (
	"slices"
	"time"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/island"
)

// loan is the value of a gocuda_loan: an array block's batch, while the caller computes it.
type loan struct {
	*island.Batch
	finished bool
}

func (l *loan) finish(result island.BatchResult) {
	if !l.finished {
		l.finished = true
		l.Finish(result)
	}
}

//export gocuda_block_next_batch
func gocuda_block_next_batch(handle *C.gocuda_block, seconds C.double, result *C.gocuda_batch) *C.gocuda_error {
	return try(func() error {
		notNull(result)
		batch, open := twinOf(handle).NextBatch(time.Duration(float64(seconds) * float64(time.Second)))
		if store(result, C.gocuda_batch{closed: flag(!open)}); batch != nil {
			result.first, result.items = C.int64_t(batch.Span.Lo), C.int64_t(batch.Span.Len())
			for i, addr := range slices.Concat(batch.In, batch.Out) {
				result.addresses[i] = C.uint64_t(addr)
			}
			result.loan = (*C.gocuda_loan)(newHandle(&loan{Batch: batch}))
		}
		return nil
	})
}

//export gocuda_loan_finish
func gocuda_loan_finish(handle *C.gocuda_loan, fault C.gocuda_text, ended, anyStream C.int) {
	orFault(func() {
		result := island.BatchResult{Ended: ended != 0, AnyStream: anyStream != 0}
		if fault != nil {
			result.Fault = errors.New(C.GoString(fault))
		}
		lookUp[*loan](unsafe.Pointer(handle)).finish(result)
	})
}

//export gocuda_loan_free
func gocuda_loan_free(handle *C.gocuda_loan) {
	if handle == nil {
		return
	}
	orFault(func() {
		l := lookUp[*loan](unsafe.Pointer(handle))
		l.finish(island.BatchResult{Fault: errors.New("its batch was dropped"), AnyStream: true})
		l.Refs.Release()
		release[*loan](unsafe.Pointer(handle))
	})
}

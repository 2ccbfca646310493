package main

// #include "private.h"
import "C"

import (
	"gocuda/engine"
	"gocuda/engine/run"
)

//export gocuda_plans
func gocuda_plans() *C.char { return asJSON(func() any { return engine.Plans() }) }

//export gocuda_time_stages
func gocuda_time_stages(on C.int) { run.Timing.Store(on != 0) }

//export gocuda_block_packet
func gocuda_block_packet(handle *C.gocuda_block) (items C.int64_t) {
	onTwin(handle, func(t *twin) { items = C.int64_t(t.Recipe().Packet) })
	return items
}

//export gocuda_block_resume
func gocuda_block_resume(handle *C.gocuda_block) { onTwin(handle, func(t *twin) { t.resumes = true }) }

//export gocuda_open
func gocuda_open(handles **C.gocuda_block, count C.size_t) {
	orFault(func() error {
		blocks, err := blocksOf(handles, count)
		if err == nil {
			engine.Open(blocks...)
		}
		return err
	})
}

package main

// #include "plans.h"
import "C"

import (
	"gocuda/engine"
	"gocuda/engine/run"
)

//export gocuda_plans
func gocuda_plans() *C.char { return asJSON(func() any { return engine.Plans() }) }

//export gocuda_time_stages
func gocuda_time_stages(on C.int) { run.Timing.Store(on != 0) }

package main

// #include <stdlib.h>
// #include "gocuda.h"
//
// static gocuda_text upstream_alias(gocuda_hookup *hookup, int port) {
//   return hookup->upstream_alias ? hookup->upstream_alias(hookup->context, port) : NULL;
// }
import "C"

import (
	"github.com/pkg/errors"

	"gocuda/engine/family"
	"gocuda/engine/island"
	"gocuda/engine/report"
)

//export gocuda_block_wire
func gocuda_block_wire(handle *C.gocuda_block, inputs, outputs C.int) *C.gocuda_error {
	return try(func() error { return twinOf(handle).Wire(int(inputs), int(outputs)) })
}

func buffersFromC(first *C.gocuda_buffer, count C.int) (buffers []island.Buffer) {
	for _, b := range array(first, count) {
		buffers = append(buffers, island.Buffer{
			Memory: array((*byte)(b.memory), b.bytes), Readers: int(b.readers), Floor: int64(b.floor),
		})
	}
	return buffers
}

//export gocuda_block_start
func gocuda_block_start(handle *C.gocuda_block, hookup *C.gocuda_hookup) *C.gocuda_error {
	return try(func() error {
		notNull(hookup)
		t := twinOf(handle)
		// The caller's hookup need not outlast this call, so the callback is copied.
		callback := C.gocuda_hookup{upstream_alias: hookup.upstream_alias, context: hookup.context}
		connections := island.Connections{
			Alias:         C.GoString(hookup.alias),
			Inputs:        buffersFromC(hookup.input_buffers, hookup.inputs),
			Outputs:       buffersFromC(hookup.output_buffers, hookup.outputs),
			UpstreamAlias: func(port int) string { return C.GoString(C.upstream_alias(&callback, C.int(port))) },
			Resumes:       t.resumes,
			Gap:           t.gap,
			Horizon:       t.horizon,
		}
		t.entrust(&connections)
		err := t.Start(connections)
		if t.resumes, t.gap, t.horizon, t.books = false, false, 0, nil; err == nil {
			recipe := t.Recipe()
			t.call = island.Call{Inputs: make([]island.Input, hookup.inputs), Outputs: make([]island.Output, hookup.outputs)}
			t.inputs, t.outputs = recipe.Inputs.Ports, recipe.Outputs.Ports
		}
		return err
	})
}

//export gocuda_block_stop
func gocuda_block_stop(handle *C.gocuda_block) {
	orFault(func() {
		t := twinOf(handle)
		t.Stop()
		t.setCalling(false)
		t.setTagText("")
	})
}

// exchange copies a forecast or a work call to the engine, and its results back. Only work passes samples.
func exchange(handle *C.gocuda_block, call *C.gocuda_call, work bool) C.gocuda_status {
	status := island.Finished
	orFault(func() {
		t := twinOf(handle)
		c := &t.call
		t.setCalling(true)
		if call == nil || int(call.inputs) != len(c.Inputs) || int(call.outputs) != len(c.Outputs) {
			report.Fault(errors.Errorf("gocuda.%s: a call does not match the ports that the block started with", t.Name()))
			return
		}
		inputs, outputs := array(call.input, call.inputs), array(call.output, call.outputs)
		c.Space, c.Multiple = int64(call.space), int64(call.multiple)
		if work {
			for port, in := range inputs {
				c.Inputs[port].Data = array((*byte)(in.data), int64(in.available)*t.inputs[port].Bytes())
			}
			for port, out := range outputs {
				c.Outputs[port].Data = array((*byte)(out.data), c.Space*t.outputs[port].Bytes())
			}
			status = t.Work(c)
			call.rate_out, call.rate_in, call.tags = C.int64_t(c.RateOut), C.int64_t(c.RateIn), C.int(len(c.Tags))
			call.tags_held = C.int64_t(c.TagsHeld)
			for port := range outputs {
				outputs[port].count = C.int64_t(c.Outputs[port].Count)
			}
		} else {
			for port, in := range inputs {
				c.Inputs[port].Done = in.ended != 0
			}
			for port, out := range outputs {
				c.Outputs[port].Backlog, c.Outputs[port].Done = int64(out.backlog), out.done != 0
			}
			status = t.Forecast(c)
		}
		for port := range inputs {
			inputs[port].count = C.int64_t(c.Inputs[port].Count)
		}
	})
	return C.gocuda_status(status)
}

//export gocuda_block_forecast
func gocuda_block_forecast(handle *C.gocuda_block, call *C.gocuda_call) C.gocuda_status {
	return exchange(handle, call, false)
}

//export gocuda_block_work
func gocuda_block_work(handle *C.gocuda_block, call *C.gocuda_call) C.gocuda_status {
	return exchange(handle, call, true)
}

//export gocuda_block_see_tag
func gocuda_block_see_tag(
	handle *C.gocuda_block, id C.int64_t, port C.int, offset C.int64_t, key C.gocuda_text,
	pairs C.gocuda_numbers, count C.size_t, list C.int,
) {
	orFault(func() {
		t := twinOf(handle)
		if port < 0 || int(port) >= len(t.inputs) {
			report.Fault(errors.Errorf("gocuda.%s: a tag came on input %d, which it did not start with", t.Name(), port))
			return
		}
		numbers := valueFromC(pairs, count, list)
		t.call.Seen = append(t.call.Seen, family.Incoming{
			ID: int64(id), Port: int(port), Offset: int64(offset), Key: C.GoString(key), Numbers: &numbers,
		})
	})
}

package main

// #include "private.h"
import "C"

import (
	"strings"
	"unsafe"

	"gocuda/engine"
	"gocuda/engine/family"
	"gocuda/engine/island"
	"gocuda/engine/kernel"
)

// twin is the value of a gocuda_block.
type twin struct {
	*engine.Block
	// call is kept between calls, so that the sample path allocates nothing.
	call island.Call
	// inputs and outputs are the ports of this run.
	inputs, outputs []family.Port
	// tagText is what the last gocuda_tag points to.
	tagText *C.char
	// lent is reused for the tags that its books are shown.
	lent tagList
	// calling means that the block's own thread has called the engine in this run.
	calling bool
	// These are set from gocuda_block_resume, gocuda_block_set_horizon and gocuda_block_entrust until the next start.
	resumes bool
	gap     bool
	horizon int64
	books   *C.gocuda_books
}

func twinOf(handle *C.gocuda_block) *twin { return lookUp[*twin](unsafe.Pointer(handle)) }

func blocksOf(handles **C.gocuda_block, count C.size_t) (blocks []*engine.Block) {
	for _, handle := range array(handles, count) {
		blocks = append(blocks, twinOf(handle).Block)
	}
	return blocks
}

//export gocuda_block_new
func gocuda_block_new(name, device C.gocuda_text, arguments *C.gocuda_values, handle **C.gocuda_block) *C.gocuda_error {
	return try(func() error {
		notNull(handle)
		b, err := engine.New(C.GoString(name), C.GoString(device), valuesOf(arguments))
		if err == nil {
			store(handle, (*C.gocuda_block)(newHandle(&twin{Block: b})))
		}
		return err
	})
}

//export gocuda_block_free
func gocuda_block_free(handle *C.gocuda_block) {
	if handle != nil {
		gocuda_block_stop(handle)
		orFault(func() { twinOf(handle).Close() })
		release[*twin](unsafe.Pointer(handle))
	}
}

func sideToC(side family.Side) C.gocuda_side {
	result := C.gocuda_side{min_streams: C.int(side.Min), max_streams: C.int(side.Max)}
	for port := 0; len(side.Sizes) > 0 && port < len(result.item_bytes); port++ {
		result.item_bytes[port] = C.int64_t(side.Sizes[min(port, len(side.Sizes)-1)])
	}
	return result
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

//export gocuda_block_layout
func gocuda_block_layout(handle *C.gocuda_block, layout *C.gocuda_layout) *C.gocuda_error {
	return try(func() error {
		notNull(layout)
		l, err := twinOf(handle).Layout()
		*layout = C.gocuda_layout{
			inputs: sideToC(l.Inputs), outputs: sideToC(l.Outputs),
			rate_out: C.int64_t(l.RateOut), rate_in: C.int64_t(l.RateIn), multiple: C.int64_t(l.Multiple),
			history: C.int64_t(l.History), input_items: C.int64_t(l.InputItems), output_items: C.int64_t(l.OutputItems),
			tag_policy: C.gocuda_tag_policy(l.Tags.Policy), reads_tags: flag(l.Tags.Reads()),
		}
		return err
	})
}

//export gocuda_block_message_ports
func gocuda_block_message_ports(handle *C.gocuda_block) *C.char {
	return portNames(handle, (*twin).MessagePorts)
}

//export gocuda_block_message_outputs
func gocuda_block_message_outputs(handle *C.gocuda_block) *C.char {
	return portNames(handle, (*twin).MessageOutputs)
}

func portNames(handle *C.gocuda_block, ports func(*twin) []string) *C.char {
	var names strings.Builder
	orFault(func() {
		for _, port := range ports(twinOf(handle)) {
			names.WriteString(port + "\n")
		}
	})
	return C.CString(names.String())
}

//export gocuda_block_set
func gocuda_block_set(handle *C.gocuda_block, changes *C.gocuda_values) *C.gocuda_error {
	return try(func() error { return twinOf(handle).Set(valuesOf(changes)) })
}

//export gocuda_block_get
func gocuda_block_get(handle *C.gocuda_block, name C.gocuda_text, pairs **C.double, count *C.size_t) *C.gocuda_error {
	return try(func() error {
		notNull(pairs)
		notNull(count)
		value, err := twinOf(handle).Get(C.GoString(name))
		if err == nil {
			store(pairs, (*C.double)(C.CBytes(kernel.CF64.Encode(value.Numbers()...))))
			*count = C.size_t(value.Len())
		}
		return err
	})
}

//export gocuda_block_post
func gocuda_block_post(handle *C.gocuda_block, port C.gocuda_text, entries *C.gocuda_values, pair C.int) {
	orFault(func() {
		twinOf(handle).Post(C.GoString(port), family.Message{Entries: valuesOf(entries), Pair: pair != 0})
	})
}

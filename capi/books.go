package main

// #include "private.h"
//
// static gocuda_text keep(gocuda_books *books, gocuda_chore chore, int argument) { return books->keep(books->context, chore, argument); }
import "C"

import (
	"github.com/pkg/errors"

	"gocuda/engine"
	"gocuda/engine/family"
	"gocuda/engine/island"
)

// books is an island.Scheduler that is written in C.
type books struct {
	twin *twin
	c    *C.gocuda_books
}

//export gocuda_block_entrust
func gocuda_block_entrust(handle *C.gocuda_block, kept *C.gocuda_books) {
	orFault(func() { twinOf(handle).books = kept })
}

// entrust hands a starting twin's connections to its books, if it has been given any.
func (t *twin) entrust(c *island.Connections) {
	if t.books == nil {
		return
	}
	c.Scheduler = books{t, t.books}
	for port, in := range array(t.books.input, int64(len(c.Inputs))) {
		c.Inputs[port].Packets = in.packets != 0
	}
}

//export gocuda_begin
func gocuda_begin(handles **C.gocuda_block, count C.size_t) {
	orFault(func() { engine.Begin(blocksOf(handles, count)...) })
}

//export gocuda_block_drive
func gocuda_block_drive(handle *C.gocuda_block) {
	orFault(func() {
		t := twinOf(handle)
		t.setCalling(true)
		t.Drive()
	})
}

func (b books) keep(chore C.gocuda_chore, argument int) error {
	if failure := C.keep(b.c, chore, C.int(argument)); failure != nil {
		return errors.New(C.GoString(failure))
	}
	return nil
}

func (b books) ports(c *island.Call) ([]C.gocuda_driven_input, []C.gocuda_driven_output) {
	return array(b.c.input, int64(len(c.Inputs))), array(b.c.output, int64(len(c.Outputs)))
}

func (b books) Look(c *island.Call) error {
	inputs, outputs := b.ports(c)
	for port := range inputs {
		inputs[port].linked = flag(c.Inputs[port].Linked)
	}
	for port := range outputs {
		outputs[port].ghost = flag(c.Outputs[port].Ghost)
	}
	b.c.copying = flag(c.Copying)
	if err := b.keep(C.GOCUDA_LOOK, 0); err != nil {
		return err
	}
	c.Space, c.Multiple, c.Policy = int64(b.c.space), int64(b.c.multiple), family.Policy(b.c.tag_policy)
	c.Seen, b.twin.call.Seen = append(c.Seen, b.twin.call.Seen...), b.twin.call.Seen[:0]
	for port, seen := range inputs {
		in := &c.Inputs[port]
		if in.Available, in.Done, in.TagDelay = int64(seen.available), seen.done != 0, int64(seen.tag_delay); !in.Linked {
			in.Data = array((*byte)(seen.data), in.Available*b.twin.inputs[port].Bytes())
		}
	}
	for port, seen := range outputs {
		out := &c.Outputs[port]
		out.Room, out.Backlog, out.Done, out.Capped = int64(seen.room), int64(seen.backlog), seen.done != 0, seen.capped != 0
		out.Data = array((*byte)(seen.data), out.Room*b.twin.outputs[port].Bytes())
	}
	return nil
}

func (b books) Account(c *island.Call) error {
	inputs, outputs := b.ports(c)
	for port := range inputs {
		inputs[port].consumed = C.int64_t(c.Inputs[port].Count)
	}
	for port := range outputs {
		outputs[port].produced = C.int64_t(c.Outputs[port].Count)
	}
	b.c.rate_out, b.c.rate_in, b.c.tags_held = C.int64_t(c.RateOut), C.int64_t(c.RateIn), C.int64_t(c.TagsHeld)
	return b.twin.lent.lend(c.Tags, b.c, func() error { return b.keep(C.GOCUDA_ACCOUNT, 0) })
}

// The other chores cannot fail.

func (b books) Await(c *island.Call, awaited island.Awaited) {
	b.c.copying = flag(c.Copying)
	_ = b.keep(C.GOCUDA_AWAIT, int(awaited))
}

func (b books) WakeWriter(port int) { _ = b.keep(C.GOCUDA_WAKE_WRITER, port) }

func (b books) Finish() { _ = b.keep(C.GOCUDA_FINISH, 0) }

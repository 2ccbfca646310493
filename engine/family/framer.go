package family

import (
	"cmp"
	"io"
	"sort"

	"github.com/pkg/errors"

	"gocuda/engine/kernel"
)

const (
	// MaxPacketBytes bounds a packet, on each input and output.
	MaxPacketBytes = 1 << 28
	// LongestPiece is how many numbers go in one packet at most, where a block is free to cut its stream anywhere.
	LongestPiece = 1 << 22
)

// Framer is what a block of packets knows during one run. It counts in items.
type Framer struct {
	Inputs []FramedInput
	// Tags are those that the engine has yet to send.
	Tags []Tag
	// Err ends the block, once the packets before it are out. It is a fault, unless it is io.EOF.
	Err error

	// tables has an entry for each step. Only those of the Framing's steps are used.
	tables    []table
	questions []question
	// These are reused, so that a packet allocates nothing.
	packets  []Packet
	elements []kernel.Span
}

// FramedInput is one input of a Framer.
type FramedInput struct {
	// Arrived counts the items that packets may be made of, and whose events have been handled. Ended means that they are all.
	Arrived int64
	Ended   bool
	// Next is the first item that has not been taken. Only it and later ones may be in the packets to come.
	Next int64
	// Tags are those from Next on, in order.
	Tags []Incoming
	// Wanted is how many items must have arrived for the block to go on.
	Wanted int64
	// Adrift means that the run may have begun inside a packet, as after unlock().
	Adrift bool

	// longest is the most items in a packet.
	longest int64
}

type table struct {
	kernel.Packets
	// width is the elements in an item, and inputWidths those of the step's inputs.
	width       int64
	inputWidths []int64
	// items counts those of all packets so far, and longest is the most in one.
	items, longest, itemBytes int64
	// answers are those that have yet to be passed on.
	answers []byte
}

type question struct {
	step int
	then func(answer []byte)
}

// Packet is some items of an input, with their tags.
type Packet struct {
	kernel.Span
	Tags []Incoming
}

// NewFramer returns the Framer for a run that begins with a recipe.
func NewFramer(r *Recipe) *Framer {
	f := &Framer{packets: make([]Packet, len(r.Inputs.Ports)), tables: make([]table, len(r.Steps))}
	for _, port := range r.Inputs.Ports {
		f.Inputs = append(f.Inputs, FramedInput{longest: MaxPacketBytes / port.Bytes()})
	}
	for _, step := range r.Framing.Steps {
		t := &f.tables[step.Index]
		t.width, t.itemBytes, t.longest = step.Width, step.Bytes(), MaxPacketBytes/step.Bytes()
		for _, in := range r.Steps[step.Index].In {
			t.inputWidths = append(t.inputWidths, r.Inputs.Ports[in.Index].Width)
		}
	}
	return f
}

// Has reports whether an input has come as far as an item count. If it has not, the block waits for that.
func (f *Framer) Has(port int, items int64) bool {
	in := &f.Inputs[port]
	in.Wanted = max(in.Wanted, items)
	return in.Arrived >= items
}

// Peek returns some items of an input, which have arrived and have not been taken.
func (f *Framer) Peek(port int, items kernel.Span) Packet {
	tags := f.Inputs[port].Tags
	tags = tags[tagsBefore(tags, items.Lo):]
	count := tagsBefore(tags, items.Hi)
	return Packet{items, tags[:count:count]}
}

// tagsBefore counts those before an offset. They are most often few, so it looks near the start first.
func tagsBefore(tags []Incoming, offset int64) int {
	most := 1
	for most <= len(tags) && tags[most-1].Offset < offset {
		most *= 2
	}
	return most/2 + sort.Search(min(most, len(tags))-most/2, func(i int) bool { return tags[most/2+i].Offset >= offset })
}

// Take returns an input's items from Next up to an end that has arrived, and moves Next there. Items that are taken and go
// in no table are dropped.
func (f *Framer) Take(port int, end int64) Packet {
	in := &f.Inputs[port]
	count := tagsBefore(in.Tags, end)
	p := Packet{kernel.Span{Lo: in.Next, Hi: max(end, in.Next)}, in.Tags[:count:count]}
	in.Next, in.Tags = p.Hi, in.Tags[count:]
	return p
}

// InStep returns how many items the first two inputs both have, and whether the shorter has ended.
func (f *Framer) InStep() (items int64, ended bool) {
	a, b := &f.Inputs[0], &f.Inputs[1]
	items = min(a.Arrived, b.Arrived)
	return items, a.Ended && a.Arrived == items || b.Ended && b.Arrived == items
}

// BothHave is Has for the first two inputs.
func (f *Framer) BothHave(items int64) bool {
	first := f.Has(0, items)
	return f.Has(1, items) && first
}

// Add enters a packet in a step's table, and returns where its items lie. It is made of a span of each of the step's
// inputs. Every packet of a step has as many details.
func (f *Framer) Add(step Stream, items int64, details []int64, in ...kernel.Span) (made kernel.Span) {
	t := &f.tables[step.Index]
	if made.Lo = t.items; items > t.longest {
		f.Fail("a packet must give at most %d items, got %d", t.longest, items)
	} else if items > 0 {
		f.elements = f.elements[:0]
		for i, width := range t.inputWidths {
			f.elements = append(f.elements, in[i].Times(width))
		}
		t.Add(items*t.width, f.elements, details)
		t.items += items
	}
	made.Hi = t.items
	return made
}

// Made returns how many items the packets of a step have so far.
func (f *Framer) Made(step Stream) int64 { return f.tables[step.Index].items }

// Ask is Add for a step from AboutPackets. Once the device has answered for the whole table, then is called with the
// packet's item. It may still Add items that have been taken since, and tag those that have been added, but not Ask. After
// that the block's next is called again, even if no input has come.
func (f *Framer) Ask(step Stream, then func(answer []byte), details []int64, in ...kernel.Span) {
	if !f.Add(step, 1, details, in...).Empty() {
		f.questions = append(f.questions, question{step.Index, then})
	}
}

// Asking reports whether answers are due.
func (f *Framer) Asking() bool { return len(f.questions) > 0 }

// Answer passes on the items that each step has made for the questions so far.
func (f *Framer) Answer(answers map[int][]byte) {
	for step, items := range answers {
		f.tables[step].answers = items
	}
	for _, q := range f.questions {
		t := &f.tables[q.step]
		q.then(t.answers[:t.itemBytes:t.itemBytes])
		t.answers = t.answers[t.itemBytes:]
	}
	clear(f.questions)
	f.questions = f.questions[:0]
}

// TakeTable returns the packets that have been entered for a step since the last call.
func (f *Framer) TakeTable(step Stream) kernel.Packets {
	t := &f.tables[step.Index]
	taken := t.Packets
	if taken.Rows > 0 {
		t.Packets = kernel.Packets{Words: make([]int64, 0, len(taken.Words)), Out: kernel.Span{Lo: taken.Out.Hi, Hi: taken.Out.Hi}}
	}
	return taken
}

// Tag puts a tag on an output.
func (f *Framer) Tag(tag Tag) { f.Tags = append(f.Tags, tag) }

// Finish ends the block, though its inputs go on.
func (f *Framer) Finish() { f.Err = cmp.Or(f.Err, io.EOF) }

// Fail ends the block with a fault. Only the first counts.
func (f *Framer) Fail(format string, args ...any) {
	if f.Err == nil {
		f.Err = errors.Errorf(format, args...)
	}
}

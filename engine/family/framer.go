package family

import (
	"slices"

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
	// Err ends the block, once the packets before it are out.
	Err error

	recipe *Recipe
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
}

type table struct {
	kernel.Packets
	// width is the elements in an item.
	width int64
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
	f := &Framer{Inputs: make([]FramedInput, len(r.Inputs.Ports)), recipe: r, tables: make([]table, len(r.Steps))}
	for _, step := range r.Framing.Steps {
		f.tables[step.Index].width = step.Width
	}
	return f
}

// Has reports whether an input has come as far as an item count. If it has not, the block waits for that.
func (f *Framer) Has(port int, items int64) bool {
	in := &f.Inputs[port]
	in.Wanted = max(in.Wanted, items)
	return in.Arrived >= items
}

// Peek returns an input's items from Next up to an end that has arrived.
func (f *Framer) Peek(port int, end int64) Packet {
	in, count := &f.Inputs[port], 0
	for count < len(in.Tags) && in.Tags[count].Offset < end {
		count++
	}
	return Packet{kernel.Span{Lo: in.Next, Hi: max(end, in.Next)}, in.Tags[:count:count]}
}

// Take is Peek, and moves Next to the end. Items that are taken and go in no table are dropped.
func (f *Framer) Take(port int, end int64) Packet {
	in, p := &f.Inputs[port], f.Peek(port, end)
	in.Next, in.Tags = p.Hi, in.Tags[len(p.Tags):]
	return p
}

// Add enters a packet in a step's table, and returns where its items lie. It is made of a span of each of the step's
// inputs. Every packet of a step has as many details.
func (f *Framer) Add(step Stream, items int64, details []int64, in ...kernel.Span) (made kernel.Span) {
	t := &f.tables[step.Index]
	if made.Lo = f.Made(step); items > MaxPacketBytes/(t.width*step.Type.Size) {
		f.Fail("a packet must give at most %d bytes, got %d items of %d", MaxPacketBytes, items, t.width*step.Type.Size)
	} else if items > 0 {
		f.elements = f.elements[:0]
		for i, input := range f.recipe.Steps[step.Index].In {
			f.elements = append(f.elements, in[i].Times(f.recipe.Inputs.Ports[input.Index].Width))
		}
		t.Add(items*t.width, f.elements, details)
	}
	made.Hi = f.Made(step)
	return made
}

// Made returns how many items the packets of a step have so far.
func (f *Framer) Made(step Stream) int64 {
	t := &f.tables[step.Index]
	return t.Out.Hi / t.width
}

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
	for _, q := range f.questions {
		size, rest := f.tables[q.step].width*f.recipe.Steps[q.step].Out.Size, answers[q.step]
		answers[q.step] = rest[size:]
		q.then(rest[:size:size])
	}
	clear(f.questions)
	f.questions = f.questions[:0]
}

// TakeTable returns the packets that have been entered for a step since the last call.
func (f *Framer) TakeTable(step Stream) kernel.Packets {
	t := &f.tables[step.Index]
	taken := t.Packets
	if taken.Rows > 0 {
		t.Packets = kernel.Packets{Out: kernel.Span{Lo: taken.Out.Hi, Hi: taken.Out.Hi}}
	}
	return taken
}

// Tag puts a tag on an output.
func (f *Framer) Tag(tag Tag) { f.Tags = append(f.Tags, tag) }

// Fail ends the block with a fault. Only the first counts.
func (f *Framer) Fail(format string, args ...any) {
	if f.Err == nil {
		f.Err = errors.Errorf(format, args...)
	}
}

// The rest is for tagged streams, in which a tag on each packet's first item holds its length.

// TagLength marks some items of output 0 as a packet, if there are any. It must follow the packet's other tags.
func (f *Framer) TagLength(key string, made kernel.Span) {
	if !made.Empty() {
		f.Tag(Tag{Offset: made.Lo, Key: key, Value: made.Len()})
	}
}

// Packets takes the next packet of each input, once all of them have arrived. Their length tags are not among their Tags.
// The slice is valid until the next call.
func (f *Framer) Packets(key string) (_ []Packet, ok bool) {
	f.packets, ok = f.packets[:0], true
	for port := range f.Inputs {
		end, known := f.packetEnd(port, key)
		f.packets, ok = append(f.packets, Packet{Span: kernel.Span{Hi: end}}), known && f.Has(port, end) && ok
	}
	for port := 0; ok && port < len(f.packets); port++ {
		p := f.Take(port, f.packets[port].Hi)
		p.Tags = slices.DeleteFunc(p.Tags, func(tag Incoming) bool { return tag.Offset == p.Lo && tag.Key == key })
		f.packets[port] = p
	}
	return f.packets, ok
}

// Align drops an input's items up to its next tag of a key, and reports whether that has come.
func (f *Framer) Align(port int, key string) bool {
	in := &f.Inputs[port]
	if at := slices.IndexFunc(in.Tags, func(tag Incoming) bool { return tag.Key == key }); at >= 0 {
		f.Take(port, min(in.Tags[at].Offset, in.Arrived))
	} else {
		f.Take(port, in.Arrived)
	}
	return f.Has(port, in.Next+1)
}

// packetEnd returns where an input's next packet ends. As in stock, the last of several length tags on one item holds.
func (f *Framer) packetEnd(port int, key string) (end int64, known bool) {
	in := &f.Inputs[port]
	if in.Adrift = in.Adrift && !f.Align(port, key); !f.Has(port, in.Next+1) {
		return 0, false
	}
	tag, found := f.Peek(port, in.Next+1).Head(key)
	length, whole := tag.Integer()
	switch most := max(MaxPacketBytes/f.recipe.Inputs.Ports[port].Bytes(), 1); {
	case !found:
		f.Fail("item %d of input %d should begin a packet, but has no %q tag", in.Next, port, key)
	case !whole:
		f.Fail("the %q tag on item %d of input %d must hold a whole number", key, in.Next, port)
	case length < 1 || length > most:
		f.Fail("the %q tag on item %d of input %d must hold a length from 1 to %d, got %d", key, in.Next, port, most, length)
	}
	return in.Next + length, f.Err == nil
}

// Head returns the last tag of a key on the packet's first item.
func (p Packet) Head(key string) (last Incoming, found bool) {
	for i := 0; i < len(p.Tags) && p.Tags[i].Offset == p.Lo; i++ {
		if p.Tags[i].Key == key {
			last, found = p.Tags[i], true
		}
	}
	return last, found
}

package family

import (
	"slices"

	"gocuda/engine/kernel"
)

// In a tagged stream, a tag on each packet's first item holds its length.

// TagLength marks some items of output 0 as a packet, if there are any. It must follow the packet's other tags.
func (f *Framer) TagLength(key string, made kernel.Span) {
	if !made.Empty() {
		f.Tag(Tag{Offset: made.Lo, Key: key, Value: made.Len()})
	}
}

// Packets takes the next packet of each input, once all of them have arrived. Their length tags are not among their Tags.
// The slice is valid until the next call.
func (f *Framer) Packets(key string) (_ []Packet, ok bool) {
	ok = true
	for port := range f.Inputs {
		end, known := f.packetEnd(port, key)
		f.packets[port].Hi, ok = end, known && f.Has(port, end) && ok
	}
	for port := 0; ok && port < len(f.packets); port++ {
		p := &f.packets[port]
		*p = f.Take(port, p.Hi)
		// The other tags of the first item move up, over the length tags.
		for i := 0; i < len(p.Tags) && p.Tags[i].Offset == p.Lo; i++ {
			if p.Tags[i].Key == key {
				copy(p.Tags[1:], p.Tags[:i])
				p.Tags, i = p.Tags[1:], i-1
			}
		}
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
	tag := Packet{kernel.Span{Lo: in.Next}, in.Tags}.Head(key)
	if tag == nil {
		f.Fail("item %d of input %d should begin a packet, but has no %q tag", in.Next, port, key)
		return 0, false
	}
	length, whole := tag.Integer()
	switch {
	case !whole:
		f.Fail("the %q tag on item %d of input %d must hold a whole number", key, in.Next, port)
	case length < 1 || length > in.longest:
		f.Fail("the %q tag on item %d of input %d must hold a length from 1 to %d, got %d", key, in.Next, port, in.longest, length)
	}
	return in.Next + length, f.Err == nil
}

// Head returns the last tag of a key on the packet's first item, or nil.
func (p Packet) Head(key string) (last *Incoming) {
	for i := 0; i < len(p.Tags) && p.Tags[i].Offset == p.Lo; i++ {
		if p.Tags[i].Key == key {
			last = &p.Tags[i]
		}
	}
	return last
}

// Number returns what the tag of a key on a packet's first item holds, or 0 if there is none. It fails unless that is a whole
// number within bounds.
func (f *Framer) Number(p Packet, key string, least, most int64) int64 {
	tag := p.Head(key)
	if tag == nil {
		return 0
	}
	number, whole := tag.Integer()
	if !whole || number < least || number > most {
		f.Fail("the %q tag on item %d must hold a whole number from %d to %d", key, p.Lo, least, most)
		return 0
	}
	return number
}

// FrameTagged is Frame for a block with one input, which is a tagged stream. enter is given each of its packets.
func (b *Builder) FrameTagged(in, out int64, key string, enter func(*Framer, Packet)) {
	b.Frame(in, out, func(f *Framer) bool {
		packets, ok := f.Packets(key)
		if ok {
			enter(f, packets[0])
		}
		return ok
	})
}

// LengthKey returns the parameter that names a tagged stream's length tags. Its default is a string, or nil.
func LengthKey(name string, byDefault any) Param {
	return Param{Name: name, Type: Text, Default: byDefault, Doc: "The key of the tags that give each packet's length."}
}

// Key returns such a parameter, and refuses an empty one. Stock would take whatever each call brings for a packet.
func (b *Builder) Key(name string) string {
	if b.Text(name) == "" {
		b.Refuse("%s must be the key of the length tags, got an empty string", name)
	}
	return b.Text(name)
}

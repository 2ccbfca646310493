package family

import "slices"

// Published is the value of a Tag that stands for a message. The tag's Port is an index of Family.Publishes.
type Published struct {
	// Content is a float64, bool, string, []complex64, nil, Pair or Dictionary.
	Content any
}

// Pair is two parts of a message, each of any type that Published takes.
type Pair struct{ First, Second any }

// Dictionary is the keys and values of a message, in the order in which its reader finds them.
type Dictionary []Pair

// Publication returns a message for one of the family's output ports, in the form of a tag that an event's handler may return.
func (b *Builder) Publication(port string, content any) Tag {
	return Tag{Port: slices.Index(b.twin.Publishes, port), Value: Published{content}, Stacks: true}
}

// Publish sends a message with the first item of this recipe, to announce a change.
func (b *Builder) Publish(port string, content any) { b.Tag(b.Publication(port, content)) }

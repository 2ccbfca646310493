package kernel

import (
	"math"
	"unsafe"
)

// Packets is a table of the packets that one job computes, which lies on the device beside their samples.
//
// A row has 64-bit words: the packet's first output element and their count, the same pair for each input, and then any
// details, such as a carrier offset. The packets' outputs follow one another. Their inputs may overlap, or leave gaps.
type Packets struct {
	Words []int64
	// Rows counts the packets, and Longest is the most outputs of one.
	Rows, Longest int64
	// Out is the outputs of all rows, and In covers what they read of each input.
	Out Span
	In  []Span
}

// RealDetail returns the word that holds a real number among a row's details, in single precision.
func RealDetail(x float64) int64 { return int64(math.Float32bits(float32(x))) }

// Add appends a row for a packet with so many outputs.
func (t *Packets) Add(outputs int64, in []Span, details []int64) {
	if t.Rows == 0 {
		t.In = make([]Span, len(in))
	}
	t.Words = append(t.Words, t.Out.Hi, outputs)
	for port, span := range in {
		t.Words, t.In[port] = append(t.Words, span.Lo, span.Len()), t.In[port].Union(span)
	}
	t.Words, t.Rows, t.Out.Hi = append(t.Words, details...), t.Rows+1, t.Out.Hi+outputs
	t.Longest = max(t.Longest, outputs)
}

// Footprint is that of a form which computes the table as a whole.
func (t Packets) Footprint(port int, out Span) Span {
	if t.Rows == 0 || out.Lo >= t.Out.Hi {
		return Span{}
	}
	return t.In[port]
}

// Fields passes the table as p.packets, with p.packet_count rows of p.row_words each.
func (t Packets) Fields() []Field {
	words := t.Words
	if t.Rows == 0 {
		words = []int64{0} // a device cannot hold an empty table
	}
	table := Field{Name: "packets", Type: I64, Data: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words)), Table: true, Once: t.Rows > 0}
	return []Field{table, Integer("packet_count", t.Rows).Fields[0], Integer("row_words", int64(len(words))/max(t.Rows, 1)).Fields[0]}
}

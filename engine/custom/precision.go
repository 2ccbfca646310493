package custom

// value is a variable, or the result of an operation, in the graph that decides what is computed in double precision.
//
// The index n outgrows a float within seconds. So whatever follows from it is wide, and so is all that goes into that.
type value struct {
	// operands go into the value, and it goes into its readers.
	operands, readers []*value
	// terms are the operands of a sum or a product of signed integers.
	terms []*value
	// grows means that it follows from n, and real that it is an integer which only real arithmetic reads.
	grows, wide, real bool
}

// reads notes that the value follows from some others.
func (v *value) reads(operands ...*value) *value {
	v.bounds(operands...)
	for _, operand := range operands {
		operand.readers = append(operand.readers, v)
	}
	return v
}

// bounds is reads for a value that stays small whatever its operands are, as a sine does.
func (v *value) bounds(operands ...*value) *value {
	v.operands = append(v.operands, operands...)
	return v
}

// tie gives two values one precision, as a pointer and its target must have.
func (v *value) tie(other *value) { other.reads(v.reads(other)) }

func (v *value) grow() {
	if v.grows {
		return
	}
	v.grows = true
	v.widen()
	for _, reader := range v.readers {
		reader.grow()
	}
}

func (v *value) widen() {
	if v.wide {
		return
	}
	v.wide = true
	for _, operand := range v.operands {
		operand.widen()
	}
}

func (v *value) makeReal() {
	if v.real {
		return
	}
	v.real = true
	for _, term := range v.terms {
		term.makeReal()
	}
}

// graph hands out values. A source is translated twice: the first time draws the graph, and the second gets the same
// values in the same order, and so knows the precision of each before it has seen its uses.
type graph struct {
	values []*value
	next   int
}

func (g *graph) value() *value {
	if g.next++; g.next > len(g.values) {
		g.values = append(g.values, &value{})
	}
	return g.values[g.next-1]
}

// settle ends the first translation.
func (g *graph) settle(index *value) {
	index.grow()
	g.next = 0
}

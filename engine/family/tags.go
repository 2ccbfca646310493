package family

// Tag is a stream tag that a block puts on an output.
type Tag struct {
	Port   int
	Offset int64
	Key    string
	// Value is a float64, int64, uint64, complex128, bool, nil or Series. A Serialized or a Copy stands for the whole tag.
	Value any
	// Signed makes the block's alias the tag's source.
	Signed bool
	// Stacks keeps the marks of this key that earlier changes left on the same item. Otherwise it replaces them.
	Stacks bool
}

// Series is the value of a Tag that stands for Count like tags, each Every items after the last. However many they
// are, they leave the engine as one.
type Series struct {
	Value        any
	Count, Every int64
}

// Serialized is a tag as the scheduler gave it: only the scheduler can read it.
type Serialized string

// Copy stands for the incoming tag of this ID.
type Copy int64

// Incoming is a tag on one of a block's inputs.
type Incoming struct {
	ID     int64
	Port   int
	Offset int64
	Key    string
	// Value has no numbers if the tag holds something else.
	Value Value
}

// To returns the tag as it goes on from an output.
func (t Incoming) To(port int, offset int64) Tag {
	return Tag{Port: port, Offset: offset, Value: Copy(t.ID)}
}

// ToAll returns the tag as it goes on from each of so many outputs.
func (t Incoming) ToAll(outputs int, offset int64) (tags []Tag) {
	for port := range outputs {
		tags = append(tags, t.To(port, offset))
	}
	return tags
}

// Policy is how tags pass a block.
type Policy int

// The policies. The first two leave it to the scheduler, which scales each offset by the block's relative rate.
const (
	AllToAll Policy = iota
	OneToOne
	Dropped
	// Moved is set by MoveTags.
	Moved
)

// TagRules are what a recipe does with tags. Whether a block moves tags, and the keys that steer it, are the same in
// all of its recipes.
type TagRules struct {
	Policy Policy
	// Marks go on the tick from which the recipe holds.
	Marks []Tag
	// Emit returns the tags on a span of ticks that the block produces under this recipe.
	Emit    func(from, to int64) []Tag
	Move    func(Incoming) []Tag
	Control map[string]func(Value) Values
}

// Reads reports whether the block must be shown its incoming tags.
func (r TagRules) Reads() bool { return r.Move != nil || r.Control != nil }

// Tag marks the item from which this recipe holds.
func (b *Builder) Tag(tag Tag) { b.Tags.Marks = append(b.Tags.Marks, tag) }

// MoveTags has the block ask what becomes of each tag whose item it consumes under this recipe.
func (b *Builder) MoveTags(move func(Incoming) []Tag) {
	b.Tags.Policy, b.Tags.Move = Moved, move
}

// OnTag makes the tags of a key on input 0 change parameters. The block first gives all that the items before such
// a tag allow, so in the new recipe Consumed(0) is the tag's offset. The parameters need no setter.
func (b *Builder) OnTag(key string, changes func(Value) Values) {
	if b.Tags.Control == nil {
		b.Tags.Control = map[string]func(Value) Values{}
	}
	b.Tags.Control[key] = changes
}

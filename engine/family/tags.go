package family

// Tag is a stream tag that a block puts on an output.
type Tag struct {
	Port   int
	Offset int64
	Key    string
	// Value is a float64, int64, uint64, complex128, bool, nil or Series. A Serialized or a Copy stands for the whole tag.
	// A Published is no tag, but a message that leaves when the tag would.
	Value any
	// Signed sets the tag's srcid to the block's alias.
	Signed bool
	// Stacks is for Builder.Tag: it keeps earlier changes' tags of this key on the same item, instead of replacing them.
	Stacks bool
}

// Series is the value of a Tag that stands for Count equal tags, Every items apart. The engine hands them over as one.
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

// To returns a copy of the tag for an output, at an offset.
func (t Incoming) To(port int, offset int64) Tag {
	return Tag{Port: port, Offset: offset, Value: Copy(t.ID)}
}

// ToAll returns a copy of the tag for each of so many outputs.
func (t Incoming) ToAll(outputs int, offset int64) (tags []Tag) {
	for port := range outputs {
		tags = append(tags, t.To(port, offset))
	}
	return tags
}

// Policy is a block's tag propagation policy.
type Policy int

// The policies. The first two leave it to the scheduler, which scales each offset by the block's relative rate.
const (
	AllToAll Policy = iota
	OneToOne
	Dropped
	// Moved is set by MoveTags.
	Moved
)

// TagRules are what a recipe does with tags. Whether Move is set, and the keys of Control, are the same in all of a
// block's recipes.
type TagRules struct {
	Policy Policy
	// Marks are the tags given to Builder.Tag.
	Marks []Tag
	// Emit returns the tags on a span of ticks that the block produces under this recipe.
	Emit func(from, to int64) []Tag
	// Move is set by Builder.MoveTags, and Control by Builder.OnTag.
	Move    func(Incoming) []Tag
	Control map[string]func(Value) Values
}

// Reads reports whether the block must be shown its incoming tags.
func (r TagRules) Reads() bool { return r.Move != nil || r.Control != nil }

// Tag puts a tag on the first item of this recipe, to mark a change.
func (b *Builder) Tag(tag Tag) { b.Tags.Marks = append(b.Tags.Marks, tag) }

// MoveTags replaces the scheduler's tag propagation: move returns the output tags for each tag on a consumed item.
func (b *Builder) MoveTags(move func(Incoming) []Tag) {
	b.Tags.Policy, b.Tags.Move = Moved, move
}

// OnTag makes the tags of a key on input 0 change parameters, which need no setter. The block first produces all that
// the items before the tag allow, so in the new recipe Start.Consumed(0) is the tag's offset.
func (b *Builder) OnTag(key string, changes func(Value) Values) {
	if b.Tags.Control == nil {
		b.Tags.Control = map[string]func(Value) Values{}
	}
	b.Tags.Control[key] = changes
}

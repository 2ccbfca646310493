package block

// Series is the value of a Tag that stands for Count like tags, each Every items after the last. However many they
// are, they leave the engine as one.
type Series struct {
	Value        any
	Count, Every int64
}

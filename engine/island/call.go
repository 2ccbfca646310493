package island

import "gocuda/engine/family"

// Connections are a block's place in a flowgraph.
type Connections struct {
	Alias           string
	Inputs, Outputs []Buffer
	// UpstreamAlias returns the alias tag on an input, or "". It is called once, between Start and Stop, from the
	// thread that links the block.
	UpstreamAlias func(port int) string
	// Resumes means that the run continues the streams of the last, so that filters keep their history.
	Resumes bool
	// Gap and Horizon are those of family.Wiring.
	Gap     bool
	Horizon int64
	// Scheduler, if set, has the block advanced by Drive instead of Forecast and Work. All or none of a flowgraph's have one.
	Scheduler Scheduler
}

// Buffer is one of the scheduler's buffers, as a block sees it at Start.
type Buffer struct {
	// Memory covers every address that Work will be given. Blocks that share a buffer pass the same memory.
	Memory []byte
	// Readers counts all that read an output.
	Readers int
	// Floor is the items that must fit in an output for the sake of readers that are not twins, or of the user.
	Floor int64
	// Packets means that a stock block writes an input one packet at a time.
	Packets bool
}

// Call is what passes between the scheduler and a block in Forecast and Work, or in the methods of Scheduler.
type Call struct {
	Inputs  []Input
	Outputs []Output
	// Space is the most items that Work may produce, and Multiple what their number must be a multiple of.
	Space, Multiple int64
	// Copying tells a Scheduler that the device is using the block's buffers, or is about to.
	Copying bool
	// Policy is the tag propagation policy that a Scheduler finds in force. A user may have changed the recipe's.
	Policy family.Policy

	// Seen are the tags that have come on the inputs since the last Work, if the block reads tags.
	Seen []family.Incoming

	// The results of Work are the tags to add before its items show, and the relative rate from now on.
	Tags            []family.Tag
	RateOut, RateIn int64
	// TagsHeld is how many of the last items consumed have tags that a later Work may still copy.
	TagsHeld int64
}

// Input is one input in a call.
type Input struct {
	// Data holds the items that are available. Only Work reads it.
	Data []byte
	// Available counts them for a Scheduler, whose Data is empty if the input is Linked.
	Available int64
	Linked    bool
	// TagDelay is what a Scheduler adds to the offsets of the input's tags: the block's declared sample delay.
	TagDelay int64
	// Done means that no more items will come. Forecast takes it to mean that none is available either.
	Done bool
	// Count is a result: of Forecast, the items that Work needs; of Work, those that it consumed.
	Count int64
}

// Output is one output in a call.
type Output struct {
	// Data has room for Space items. Only Work writes it.
	Data []byte
	// For a Scheduler, Room is how many items fit in the buffer. Unless that is Capped, the block may run ahead of it: the
	// items wait on the device, or if the output is a Ghost, they are only counted.
	Room          int64
	Capped, Ghost bool
	// Backlog is the items that the slowest reader has yet to take.
	Backlog int64
	// Done means that a reader has finished.
	Done bool
	// Count is a result of Work: the items that it produced.
	Count int64
}

// Status tells the scheduler what to do next.
type Status int

// The values of Status.
const (
	// Ready means that Work can go on, given its input.
	Ready Status = iota
	// Full means that a reader must take some output first. The scheduler waits; the engine never does.
	Full
	// Finished means that the block will produce nothing more.
	Finished
)

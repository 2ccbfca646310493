package kernel

import "gocuda/engine/device"

// Joint is a quicker way to compute the jobs of several stages together, such as tuners that share their transforms. Its
// kernels belong to no stage. Each member still has its own, for whatever the joint leaves.
type Joint interface {
	// Kernels lists those that Launcher.Launch knows by their places. No setter changes them.
	Kernels() []Standalone
	// Open returns the joint's state for one executor.
	Open(Memory) Team
}

// Standalone is a kernel that reads its arguments by itself. It begins with OPEN_HEAP.
type Standalone struct {
	Files   []File
	Defines Defines
	Lanes   int
}

// Team is a Joint while it runs. It has one piece of Work at a time.
type Team interface {
	// Plan returns the work for the jobs that are due. If that would not pay, it returns none, unless it is forced to.
	Plan(shares []Share, forced bool) Work
}

// Share is one member's job.
type Share struct {
	Member int
	Span   Span
	// Shapes has, for each of the member's ops, the shape at the job's end. Since has the index from which that holds.
	Shapes []Shape
	Since  []int64
	// In are the streams that the member reads, and Out its own. An address is where element 0 would be.
	In  []device.Addr
	Out device.Addr
}

// Work computes some shares.
type Work struct {
	// Run returns, for each share, the outputs that it has left to the member's own kernel. A nil result leaves none.
	Run func(Launcher) (left [][]Span)
	// ReadsBack means that Run calls Launcher.ReadBack.
	ReadsBack bool
}

// Memory is a team's on the device. Only Plan may use it.
type Memory interface {
	// Fit grows a buffer to at least so many bytes. Its content may be lost.
	Fit(buffer *Buffer, bytes int64)
}

// Buffer is device memory that is used again, and grows on demand. It is freed with its executor.
type Buffer struct {
	Addr  device.Addr
	Bytes int64
}

// Launcher queues the Work of a team.
type Launcher interface {
	// Launch runs one of the joint's kernels, on so many groups for each job. It reads args as 64-bit words.
	Launch(kernel, groups, jobs int, args []int64)
	Upload(to device.Addr, data []byte)
	// SideBySide does some of the host's work for each index below count, on a thread each, and waits for all.
	SideBySide(count int, work func(index int))
	// ReadBack waits for some bytes, which stay valid until the next call. It returns nil after a failure.
	ReadBack(from device.Addr, bytes int64) []byte
}

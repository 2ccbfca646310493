// Package device is the interface between the engine and a back end: allocate, copy, compile, launch, wait.
package device

// Addr is an offset into a device's heap. Kernels turn it into a pointer with the prelude's AT.
type Addr uint64

// Plus returns the address that lies a number of bytes further on. Addresses wrap, so bytes may be negative.
func (a Addr) Plus(bytes int64) Addr { return a + Addr(bytes) }

// Info is what shapes and users need to know about a device.
type Info struct {
	Name  string // as users ask for it: "cpu", "cuda:0", "opencl:0"
	Model string // the hardware's own name
	// Wide is true where kernels should share their work among many lanes, and false where one lane with
	// vector instructions does better.
	Wide        bool
	MaxLanes    int // the largest group
	Subgroup    int // the lanes that run in step, if known
	SharedBytes int // the most shared memory that a group may declare
	// TransformCost is what a filter's transform costs for each point, in real multiplications of the direct way. It
	// comes from the machine's profile, and is 0 without one.
	TransformCost int64
}

// Unfit is the error of work that is sound, but beyond a device. It says why, as in "it needs float64".
type Unfit string

func (u Unfit) Error() string { return string(u) }

// Device is one processor with its memory. Its methods are safe for concurrent use.
type Device interface {
	Info() Info
	// Compile builds the source's one STAGE. It reports whether the compiler ran, or the cache answered. The
	// error may be Unfit.
	Compile(source string) (k Kernel, compiled bool, err error)
	// Unload frees a kernel that no queue uses any longer.
	Unload(Kernel)
	// PrepareFFT makes ready for any count of such transforms. The error may be Unfit.
	PrepareFFT(FFT) error
	Alloc(bytes int64) (Addr, error)
	// Free releases memory that no queue uses any longer.
	Free(Addr)
	// Pin page-locks host memory that is not Go's until release is called. Where it cannot, copies still work, through staging
	// buffers.
	Pin(host []byte) (release func())
	NewQueue() (Queue, error)
	NewEvent() (Event, error)
}

// Kernel is compiled code. Only the device that made it can launch it.
type Kernel any

// Grid is the size of a launch: each of Jobs gets Groups groups of Lanes lanes. Only CUDA has SharedBytes, which
// each group gets beside the shared memory that its kernel declares.
type Grid struct{ Groups, Lanes, Jobs, SharedBytes int }

// FFT describes unnormalised complex float32 transforms that lie back to back in memory.
type FFT struct {
	Size, Count int64
	Forward     bool
}

// Queue runs work in order, and may return before it is done. After a failure it drops all further work, and
// Err and every later event report that failure. One goroutine uses a queue at a time.
type Queue interface {
	// Upload copies to the device. If src is pinned it must stay unchanged until the queue has passed this
	// point; otherwise it is free on return.
	Upload(dst Addr, src []byte)
	// Download copies to the host. If dst is not pinned it is filled on return; otherwise once a Drain, or a Wait
	// for a later event, has returned.
	Download(dst []byte, src Addr)
	// Copy moves bytes between ranges that do not overlap.
	Copy(dst, src Addr, bytes int64)
	Fill(dst Addr, value byte, bytes int64)
	// Launch runs a kernel once for each pass, which it sees as 0, 1, ... All passes read a copy of args.
	Launch(k Kernel, grid Grid, passes int, args []byte)
	// Transform runs the platform's FFT library, and returns how many calls that took.
	Transform(dst, src Addr, fft FFT) (launches int)
	// Mark makes the event stand for all the work queued so far.
	Mark(Event)
	// After holds later work back until the event's work is done.
	After(Event)
	// Time waits for the work that a call queues, and returns the seconds that the device took over it.
	Time(call func()) float64
	// Drain waits for all the work queued so far.
	Drain() error
	Err() error
	// Close drains the queue and releases it.
	Close()
}

// Event is a point in a queue.
type Event interface {
	// Wait returns once the marked work is done.
	Wait() error
	Close()
}

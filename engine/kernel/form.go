package kernel

import (
	"gocuda/engine/device"
)

// Site is where a shape is to run.
type Site struct {
	Device device.Info
	In     []Type
	Out    Type
}

// Shape is a loop pattern with its block's maths and values filled in. It computes one stream from others.
type Shape interface{ Form(Site) Form }

// Defines are macros that hold while an op's files are compiled. In (the first input's type) and Out are given.
type Defines map[string]any

// Form is all that the planner knows about a shape. Exactly one of Inline, Loop, Part and Call is set.
type Form struct {
	// Footprint returns the elements of an input that some outputs depend on. It is asked about spans from index 0
	// on, and its bounds never fall as those of the span rise.
	Footprint func(port int, out Span) Span
	// Retain is how many input elements before those in reach must stay available, for a later form.
	Retain int64

	Files   []File
	Defines Defines
	Fields  []Field

	Inline *Inline
	Tiling *Tiling
	// Part, if above 0, makes the form an output of the Call that it reads, with so many elements for each of the Call's.
	// Such a Call stores its parts in place of a stream of its own.
	Part int64
	// Call runs a library on memory, so nothing fuses with it. It returns its number of launches.
	Call func(device.Queue, Batch) int
	// Label names a Call that is not a library's.
	Label string
	// Prepare, if set, makes a device ready for Call. Its error may be device.Unfit.
	Prepare func(device.Device) error
}

// Batch is one job of a Call. It has the address of the first element in reach of each input, and of the first of each output.
type Batch struct {
	Span    Span
	In, Out []device.Addr
}

// Alone reports whether nothing fuses with the form.
func (f *Form) Alone() bool { return f.Call != nil || f.Tiling != nil && f.Tiling.Feedback != nil }

// Inline is a form whose every element is an expression of its index. Any number of them fuse into a stage.
// When a setter renews one, only its fields and its reach may change.
type Inline struct {
	// Expr computes element n. It reads its inputs as X0(index), X1(index), ..., or if they are of one type as
	// X(port, index), and its fields from p. So may a function of its files that is declared with INPUTS.
	Expr string
	// Reads is how often each element of an input is read, on average and rounded up.
	Reads int
	// Pointwise promises that element n depends on element n of each input alone.
	Pointwise bool
	// Deinterleaves marks one share of a stream, and Gathers the run length of a form that takes from its inputs in turn.
	// Where the second undoes the first, the planner drops both.
	Deinterleaves *Way
	Interleaves   int64
}

// Way is every Ways-th run of Run elements, starting with run number Way.
type Way struct{ Index, Ways, Run int64 }

// Tiling is a form whose last file defines the STAGE, and so owns the lanes. A stage has one: the inline forms
// before it run as it reads INPUT, and the pointwise ones after it run as it writes OUTPUT.
type Tiling struct {
	Lanes int
	Tile  int64 // outputs of one group
	// MaxGroups bounds the tiles of one job; 0 means no bound.
	MaxGroups int64
	// Groups returns how many share a job of so many tiles; nil means one for each.
	Groups func(tiles int) int
	// Passes returns how often the kernel runs over a job of so many tiles; nil means once. In a launch that it
	// shares, a job may get more groups and passes than it asks for.
	Passes func(tiles int) int
	// State is the bytes that one job hands to the next. They start as zeros.
	State int64
	// Scratch is the bytes that a job's passes share.
	Scratch int64
	// Copies is how often the ops on either side are inlined into the loop, if that is more than a few times.
	Copies int
	// Epochs lets one job go on across changes that leave the Defines alone. The loop reads its fields with PARAMS_AT.
	Epochs bool
	// Deinterleaves offers to store each share of a Deal in runs of one, where those shares are all that read the loop.
	Deinterleaves bool
	// Sparse, if above 0, makes each index a row of so many elements, which the loop may leave out. A job packs the
	// others from its out on, and leaves their number as its state, an i64. Nothing after it fuses with it.
	Sparse   int64
	Feedback *Feedback
}

// Grid returns the groups and passes for a job of so many outputs.
func (l *Tiling) Grid(outputs int64) (groups, passes int) {
	tiles := int(CeilDiv(outputs, l.Tile))
	groups, passes = tiles, 1
	if l.Groups != nil {
		groups = l.Groups(tiles)
	}
	if l.Passes != nil {
		passes = l.Passes(tiles)
	}
	return groups, passes
}

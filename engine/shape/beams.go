package shape

import (
	"math"
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// WeightedSum is y[n] = Weights[0] · x0[n] + Weights[1] · x1[n] + …
type WeightedSum struct{ Weights []complex128 }

func (w WeightedSum) Form(at kernel.Site) kernel.Form {
	sum := Call(kernels.File("weighted_sum"), kernel.Table("weights", at.Out, w.Weights), kernel.Const(int64(len(w.Weights))))
	return Indexed{Func: sum, Footprint: Rowwise(1, 1)}.Form(at)
}

// Beams is a kernel.Joint of so many Rows, each a WeightedSum of the same inputs. It is a matrix product, and reads each
// input once. The weights travel with each launch.
type Beams struct {
	Device        device.Info
	Sample        kernel.Type
	Rows, Columns int64
}

// Fits reports whether the weights are few enough for a launch, and a strip of all inputs for a CPU's cache.
func (b *Beams) Fits() bool { return b.Rows*b.Columns <= 1<<16 && b.Columns <= 1024 }

// Pays reports whether the joint saves more reads than it may cost to store the streams that would otherwise fuse.
func (b *Beams) Pays() bool { return b.Rows*b.Columns > 3*b.Columns+2*b.Rows }

// beamsLayout is the kernel of Beams on one device.
type beamsLayout struct {
	kernel.Standalone
	// A group computes so many samples of so many rows.
	samples, rows int64
}

func (b *Beams) layout() (l beamsLayout) {
	l.Defines = kernel.Defines{"In": b.Sample.Name, "PARTS": b.Sample.Size / kernel.F32.Size, "COLUMNS": b.Columns}
	if b.Device.Wide {
		// A lane has laneSamples of laneRows, and each half of a warp the same rows. A group holds heldSamples of its inputs at a time.
		const halfWarps, laneSamples, heldSamples = 8, 4, 1024
		laneRows := min(kernel.CeilDiv(b.Rows, 4)*4, 8)
		down := kernel.CeilDiv(b.Rows, kernel.CeilDiv(b.Rows, halfWarps*laneRows)*laneRows)
		across := halfWarps / down * 16
		l.samples, l.rows = across*laneSamples, down*laneRows
		l.Lanes, l.Files = lanes(b.Device, down*across), []kernel.File{kernels.File("own"), kernels.File("beams"), kernels.File("beams_tiled")}
		l.Defines["LANE_ROWS"] = laneRows
		l.Defines["DEPTH"] = kernel.CeilDiv(b.Columns, kernel.CeilDiv(b.Columns, heldSamples/l.samples))
	} else {
		l.samples, l.rows, l.Lanes = 1024, kernel.CeilDiv(b.Rows, 4)*4, 1
		l.Files = []kernel.File{kernels.File("vector"), kernels.File("beams"), kernels.File("beams_planar")}
		l.Defines["VECTOR_LIMIT"] = widestVector
	}
	l.Defines["SAMPLES"], l.Defines["ROWS"], l.Defines["BANDS"] = l.samples, l.rows, kernel.CeilDiv(b.Rows, l.rows)
	return l
}

// Kernels implements kernel.Joint.
func (b *Beams) Kernels() []kernel.Standalone { return []kernel.Standalone{b.layout().Standalone} }

// beamsTeam is Beams while it runs.
type beamsTeam struct {
	*Beams
	beamsLayout
}

// Open implements kernel.Joint.
func (b *Beams) Open(kernel.Memory) kernel.Team { return beamsTeam{b, b.layout()} }

// Plan implements kernel.Team. It leaves the outputs that come before a row's latest weights.
func (t beamsTeam) Plan(shares []kernel.Share, _ bool) kernel.Work {
	return kernel.Work{Run: func(l kernel.Launcher) (left [][]kernel.Span) {
		bands := kernel.CeilDiv(t.Rows, t.rows)
		rows, all := make([]int64, 3*bands*t.rows), kernel.Span{}
		for _, share := range shares {
			taken := kernel.Span{Lo: max(share.Span.Lo, share.Since[0]), Hi: share.Span.Hi}
			copy(rows[3*share.Member:], []int64{int64(share.Out), taken.Lo, taken.Hi})
			all, left = all.Union(taken), append(left, slices.DeleteFunc([]kernel.Span{{Lo: share.Span.Lo, Hi: taken.Lo}}, kernel.Span.Empty))
		}
		args := []int64{all.Lo, all.Hi}
		for _, input := range shares[0].In {
			args = append(args, int64(input))
		}
		l.Launch(0, int(kernel.CeilDiv(all.Len(), t.samples)*bands), 1, slices.Concat(args, rows, t.weights(shares, bands*t.rows)))
		return left
	}}
}

// weights returns the matrix as words, column by column, with so many rows.
func (t beamsTeam) weights(shares []kernel.Share, rows int64) []int64 {
	parts := t.Sample.Size / kernel.F32.Size
	words := make([]int64, t.Columns*rows*parts/2)
	put := func(at int64, value float64) { words[at/2] |= int64(math.Float32bits(float32(value))) << (at % 2 * 32) }
	for _, share := range shares {
		for column, weight := range share.Shapes[0].(WeightedSum).Weights {
			at := (int64(column)*rows + int64(share.Member)) * parts
			if put(at, real(weight)); parts == 2 {
				put(at+1, imag(weight))
			}
		}
	}
	return words
}

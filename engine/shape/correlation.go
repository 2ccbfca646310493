package shape

import (
	"math"
	"math/bits"

	"gocuda/engine/kernel"
)

// Correlation sums x_a · conj(x_b) over each Length items, for all pairs of so many complex streams, whose items have Bins
// elements. It takes three kinds of step. Products gives a real matrix for each short stretch of the inputs, which
// correlation.cu explains. A tree of Folds sums those, so that neither memory nor rounding grows with Length. Baselines
// turns the total into complex sums.
type Correlation struct{ Antennas, Bins, Length int64 }

const (
	// A strand sums stepsPerAntenna terms for each antenna, so that the matrices are far smaller than the inputs. It has fewer
	// if a part's input would pass partBytes.
	stepsPerAntenna, leastSteps, mostSteps, partBytes = 8, 64, 512, 64 << 20
	// A fold sums mostFolded matrices, or down to leastFolded if they would pass foldBytes.
	leastFolded, mostFolded, foldBytes = 4, 32, 32 << 20
	// Fewer than manyBins are sliced, so that whole warps of strands read neighbouring elements.
	manyBins, warpStrands = 128, 32
)

// MatrixSize returns the floats of one matrix, with all its bins.
func (c Correlation) MatrixSize() int64 { return c.Antennas * c.Antennas * c.Bins }

func (c Correlation) slices() int64 {
	if c.Bins >= manyBins {
		return 1
	}
	worthwhile := max(c.Length/(stepsPerAntenna/2*c.Antennas), 1)
	return min(warpStrands/kernel.GCD(warpStrands, c.Bins), 1<<(bits.Len64(uint64(worthwhile))-1))
}

// Folds returns how many matrices each level of the tree sums into one.
func (c Correlation) Folds() (folds []int64) {
	if c.slices() > 1 {
		folds = append(folds, c.slices())
	}
	steps := min(max(stepsPerAntenna*c.Antennas, leastSteps), mostSteps, partBytes/(c.Antennas*c.Bins*kernel.CF32.Size))
	most := min(max(foldBytes/(c.MatrixSize()*kernel.F32.Size), leastFolded), mostFolded)
	for parts := kernel.CeilDiv(c.Length, max(steps, c.Antennas, leastFolded)*c.slices()); parts > 1; {
		levels := 1.0
		for covered := most; covered < parts; covered *= most {
			levels++
		}
		fold := int64(math.Ceil(math.Pow(float64(parts), 1/levels) - 1e-9))
		folds, parts = append(folds, fold), kernel.CeilDiv(parts, fold)
	}
	return folds
}

// Matrices returns how many of them Products gives for Length items.
func (c Correlation) Matrices() int64 {
	count := int64(1)
	for _, fold := range c.Folds() {
		count *= fold
	}
	return count
}

func (c Correlation) parts() int64 { return c.Matrices() / c.slices() }

// Ready returns a function from a count of items to the matrices that Products can give of them.
func (c Correlation) Ready() func(items int64) int64 {
	parts, slices := c.parts(), c.slices()
	return func(items int64) int64 {
		return (items/c.Length*parts + ((items%c.Length+1)*parts-1)/c.Length) * slices
	}
}

// productsLayout is the kernel of Products on one device.
type productsLayout struct {
	kernel.Standalone
	// A group sums a square of side rows and columns, for so many strands.
	side, strands int64
}

// layout takes the file that tells the kernel where its arguments are.
func (c Correlation) layout(at kernel.Site, arguments string) (l productsLayout) {
	steps := kernel.CeilDiv(kernel.CeilDiv(c.Length, c.parts()), c.slices())
	l.Defines = kernel.Defines{
		"ANTENNAS": c.Antennas, "BINS": c.Bins, "LENGTH": c.Length, "PARTS": c.parts(), "SLICES": c.slices(), "STEPS": steps,
	}
	l.Files = []kernel.File{kernels.File(arguments), kernels.File("correlation")}
	const widest = 64
	side := kernel.CeilDiv(c.Antennas, kernel.CeilDiv(c.Antennas, widest))
	if at.Device.Wide {
		l.tile(at, side, steps, side < c.Antennas)
	} else {
		l.vectorise(side, steps)
	}
	l.Defines["SIDE"], l.Defines["STRANDS"] = l.side, l.strands
	return l
}

// tile lays the kernel out for a GPU.
func (l *productsLayout) tile(at kernel.Site, side, steps int64, severalSquares bool) {
	// A lane has rows by columns of sums, and inFlight samples on their way. So many resident groups share a multiprocessor's registers.
	const groupLanes = 256
	var rows, columns, inFlight, resident int64
	switch {
	case side <= 2:
		rows, columns, inFlight, resident = 2, 2, 8, 2
	case side <= 16:
		rows, columns, inFlight, resident = 4, 4, 8, 2
	case side <= 56:
		rows, columns, inFlight, resident = 8, 8, 8, 2
	default:
		rows, columns, inFlight, resident = 16, 8, 16, 1
	}
	l.side = kernel.CeilDiv(side, rows) * rows
	width, tiles := min(columns, 4), l.side/rows*(l.side/columns)
	runs := l.side / width
	// Each step takes two planes for the rows and two for the columns.
	stepsHeld := func() int64 {
		return int64(at.Device.SharedBytes) / (4 * kernel.CeilDiv(l.strands, 4) * 4 * (runs | 1) * width * kernel.F32.Size)
	}
	for l.strands = 1 << (bits.Len64(uint64(groupLanes/tiles)) - 1); stepsHeld() == 0; {
		l.strands /= 2
	}
	most, samplesInLoad := min(stepsHeld(), steps), width
	if severalSquares {
		samplesInLoad *= 2
	}
	// Where a strand has more lanes than runs, they take turns at its steps.
	turns := min(max(tiles/runs, 1), most)
	l.Lanes, l.Files = lanes(at.Device, tiles*l.strands), append(l.Files, kernels.File("own"), kernels.File("correlation_tiled"))
	l.Defines["ROWS"], l.Defines["COLUMNS"], l.Defines["WIDTH"], l.Defines["RESIDENT"] = rows, columns, width, resident
	l.Defines["TURNS"], l.Defines["AHEAD"] = turns, turns*min(inFlight/samplesInLoad, most/turns)
}

// vectorise lays the kernel out for a CPU. With few inputs a group has several vectors, and so reads longer runs of each.
func (l *productsLayout) vectorise(side, steps int64) {
	if l.side = 2; side > 2 {
		l.side = kernel.CeilDiv(side, 4) * 4
	}
	l.Lanes, l.strands = 1, widestVector*max(32/l.side, 1)
	l.Files = append(l.Files, kernels.File("vector"), kernels.File("correlation_planar"))
	l.Defines["VECTOR_LIMIT"], l.Defines["AHEAD"] = widestVector, min(max(l.side/4, 8), steps)
}

// groups returns how many it takes to give so many matrices.
func (c Correlation) groups(l productsLayout, matrices int64) int {
	squares := kernel.CeilDiv(c.Antennas, l.side)
	return int(kernel.CeilDiv(matrices*c.Bins, l.strands) * squares * squares)
}

// Products is the first step of a Correlation. Its reader must ask for whole parts, as the first fold does.
type Products struct{ Correlation }

func (p Products) Form(at kernel.Site) kernel.Form {
	l, parts, slices := p.layout(at, "parts_of_stage"), p.parts(), p.slices()
	tile := slices * p.MatrixSize()
	firstItem := func(part int64) int64 { return part/parts*p.Length + part%parts*p.Length/parts }
	return kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			out = out.Rows(tile)
			return kernel.Span{Lo: firstItem(out.Lo), Hi: firstItem(out.Hi)}.Times(p.Bins)
		},
		Effort:  float64(p.Antennas) * (1 + float64(p.Antennas)/16),
		Files:   l.Files,
		Defines: l.Defines,
		Tiling: &kernel.Tiling{
			Lanes: l.Lanes, Tile: tile, Direct: true, Groups: func(tiles int) int { return p.groups(l, int64(tiles)*slices) },
		},
	}
}

// Baselines is the last step of a Correlation. It gives the sums for a ≤ b in row order, with Bins elements each.
type Baselines struct{ Correlation }

// Size returns the elements that it makes of each matrix.
func (b Baselines) Size() int64 { return b.Antennas * (b.Antennas + 1) / 2 * b.Bins }

func (b Baselines) Form(at kernel.Site) kernel.Form {
	var places []complex128
	for row := range b.Antennas {
		for column := row; column < b.Antennas; column++ {
			places = append(places, complex(float64(row*b.Antennas+column), 0), complex(float64(column*b.Antennas+row), 0))
		}
	}
	file := kernels.File("baselines_in_order").After(kernels.File("baseline"))
	pick := Call(file, kernel.Table("places", kernel.I32, places), kernel.Const(b.Antennas), kernel.Const(b.Bins))
	return Indexed{Func: pick, Footprint: Rowwise(b.MatrixSize(), b.Size())}.Form(at)
}

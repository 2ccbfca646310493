package shape

import (
	"maps"
	"math/bits"

	"gocuda/engine/kernel"
)

// Scan is a linear recurrence, y[n] = f(x[n], state, taps), whose input and output have one type. The function in File
// updates the state in place. A wide device solves it as a parallel scan: in one pass and in single precision
// where that is accurate, and otherwise in two passes and in the state's precision.
type Scan struct {
	File  kernel.File
	State kernel.Type
	Tap   kernel.Type
	Taps  []complex128
	// Defines are further macros for the file.
	Defines kernel.Defines
	// Order is the length of the state.
	Order int
	// Terms say what f computes: first its output, and then the next state.
	Terms []Term
	// TermsOf names the function that the Terms describe. If File wraps that in another, they hold only for the state.
	TermsOf string
	// Width, if above 1, cuts the stream into rows of so many elements, and gives each column a state of its own.
	Width int64
}

// Term is next[To] += Taps[Tap] · state[From]. From may also be X, and either may be Y. No two terms may have the same
// To and From.
type Term struct {
	To, From int
	// Tap is an index of Taps, or Unscaled.
	Tap int
}

const (
	// X and Y stand for a step's input and its output in a Term.
	X, Y = -1, -2
	// Unscaled is the Tap of a term whose factor is 1.
	Unscaled = -1
)

// system returns the recurrence in state space, and the signs of its transition. With two parts, each value counts as
// its real and its imaginary part.
func (s Scan) system(parts int) (system, signs) {
	// Two matrices act in turn on the state, the input and the output. The first finds the output, and the second the next state.
	x, y, size := parts*s.Order, parts*(s.Order+1), parts*(s.Order+2)
	values, termSigns := [2]matrix{zeroMatrix(size, size), zeroMatrix(size, size)}, [2]signs{noSigns(size), noSigns(size)}
	put := func(phase, row, column int, factor float64) {
		values[phase][row][column].SetFloat64(factor)
		termSigns[phase][row][column] = signOf(factor)
	}
	for kept := range y {
		put(0, kept, kept, 1)
	}
	for _, term := range s.Terms {
		phase, to, from, tap := 1, parts*term.To, parts*term.From, complex128(1)
		if term.To == Y {
			phase, to = 0, y
		}
		if term.From < 0 {
			from = map[int]int{X: x, Y: y}[term.From]
		}
		if term.Tap != Unscaled {
			tap = s.Taps[term.Tap]
		}
		for part := range parts {
			put(phase, to+part, from+part, real(tap))
		}
		if term.Tap != Unscaled && s.Tap.Class == kernel.Complex {
			put(phase, to, from+1, -imag(tap))
			put(phase, to+1, from, imag(tap))
		}
	}
	step := values[1].times(values[0])
	return system{
		transition: submatrix(step, 0, x, 0, x), drive: submatrix(step, 0, x, x, y),
		output: submatrix(values[0], y, size, 0, x), direct: submatrix(values[0], y, size, x, y),
	}, submatrix(termSigns[1].times(termSigns[0]), 0, x, 0, x)
}

func (s Scan) Form(at kernel.Site) kernel.Form {
	order, part := int64(s.Order), s.State.Part()
	form := kernel.Form{
		Files: []kernel.File{s.File, kernels.File("scan_linear")},
		Defines: kernel.Defines{
			"ORDER": order, "TAPS": len(s.Taps), "State": s.State.Name, "Tap": s.Tap.Name, "STEP": s.File.Name,
			"Part": part.Name, "PARTS": order * s.State.Size / part.Size,
		},
		Fields: kernel.Table("taps", s.Tap, s.Taps).Fields,
	}
	maps.Copy(form.Defines, s.Defines)
	if s.inBlocks(&form, at) {
		return form
	}
	if layout := scan(&form, at, max(s.Width, 1), order*s.State.Size); at.Device.Wide {
		// The scan jumps over 1, 2, 4, ... chunks, and then over 1, 2, 4, ... bands.
		s.addJumps(&form, layout.chunk, 2*layout.levels()+1)
	}
	return form
}

// addJumps gives a form what scan_linear.cu needs to carry a state across 1, 2, 4, ... chunks.
func (s Scan) addJumps(form *kernel.Form, chunk int64, levels int) {
	part := s.State.Part()
	step, stepSigns := s.system(int(s.State.Size / part.Size))
	jumps, largest := power(step.transition, chunk).doublings(levels, part)
	form.Fields = append(form.Fields, fieldsOf(
		kernel.Table("jumps", part, jumps), kernel.Table("signs", kernel.U8, power(stepSigns, chunk).doublings(levels)))...)
	form.Defines["FMA"] = map[kernel.Type]string{kernel.F32: "fmaf", kernel.F64: "fma"}[part]

	// Large entries cancel each other, and what rounding leaves is then amplified once more. Twice the precision in
	// the jumps brings the error back to that of the serial recurrence.
	if largest > map[kernel.Type]float64{kernel.F32: 4, kernel.F64: 1024}[part] {
		form.Defines["COMPENSATED"] = 1
	}
}

// OnePole returns y[n] = alpha · x[n] + (1 − alpha) · y[n − 1] on elements of a type. Its state has twice their
// precision, without which a small alpha would stall.
func OnePole(t kernel.Type, alpha float64, width int64) Scan {
	state, taps := kernel.F64, []complex128{complex(alpha, 0), complex(1-alpha, 0)}
	if t.Class == kernel.Complex {
		state = kernel.CF64
	}
	return Scan{
		File: kernels.File("one_pole"), State: state, Tap: kernel.F64, Taps: taps, Order: 1, Width: width, TermsOf: "one_pole",
		Terms: []Term{{To: Y, From: X, Tap: 0}, {To: Y, From: 0, Tap: 1}, {To: 0, From: Y, Tap: Unscaled}},
	}
}

// Running is y[n] = f(y[n − 1], x[n]), for an associative f of which zero is the identity. Its state is the last
// output, which starts as zero. f need not be commutative, and its input and output have one type. On integers, every
// layout and any chunking give the same bits.
type Running Func

func (r Running) Form(at kernel.Site) kernel.Form {
	form := kernel.Form{
		Files:   []kernel.File{r.File, kernels.File("scan_running")},
		Defines: Func(r).defines(kernel.Defines{"COMBINE(a, b)": Func(r).call("a", "b")}),
		Fields:  Func(r).fields(),
	}
	scan(&form, at, 1, at.Out.Size)
	return form
}

// scanEffort is the Effort of any scan.
const scanEffort = 6

func (b bands) levels() int { return bits.Len64(uint64(b.chunks)) - 1 }

// scan adds the serial or the parallel scan to a form whose files define Carry (a state of carryBytes), Rule (the
// coefficients), rule_of, at_rest, advance and carry. It returns the layout on a wide device.
func scan(form *kernel.Form, at kernel.Site, width, carryBytes int64) bands {
	// A chunk's length is odd, to spread the lanes' reads over the banks of shared memory.
	// Longer chunks leave less to the scan.
	chunk := int64(31)
	if 256*(carryBytes+chunk*at.Out.Size) > 40<<10 {
		chunk = 15
	}
	return scanInChunks(form, at, width, carryBytes, chunk)
}

// scanInChunks is scan with so many rows for each lane of a wide device.
func scanInChunks(form *kernel.Form, at kernel.Site, width, carryBytes, chunk int64) (layout bands) {
	form.Footprint, form.Effort = sameSpan, scanEffort
	if !at.Device.Wide {
		form.Files = append(form.Files, kernels.File("scan_serial"))
		form.Defines["WIDTH"] = width
		form.Tiling = &kernel.Tiling{Lanes: 1, Tile: 1 << 30, MaxGroups: 1, State: width * carryBytes}
		return layout
	}
	layout = newBands(width, 256, chunk)
	for layout.pieces()*(carryBytes+layout.chunk*at.Out.Size)+layout.columns*carryBytes > int64(at.Device.SharedBytes) {
		layout = newBands(width, layout.pieces()/2, layout.chunk)
	}
	layout.apply(form, at, 0)
	form.Files = append(form.Files, kernels.File("scan_parallel"))
	form.Defines["LEVELS"] = layout.levels()

	// Each group reads the states after all earlier bands, which must stay a small part of its work.
	tiling := form.Tiling
	tiling.MaxGroups = min(tiling.MaxGroups, layout.rows(), 8*layout.pieces())
	tiling.Passes = func(tiles int) int { return min(tiles, 2) }
	tiling.State, tiling.Scratch = width*carryBytes, tiling.MaxGroups*width*carryBytes
	return layout
}

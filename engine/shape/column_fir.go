package shape

import "gocuda/engine/kernel"

// columnRun is how many neighbouring outputs a CPU sums at once.
const columnRun = 32

// ColumnFIR filters each column of complex rows with real taps of its own. A column whose taps are all zero gives zeros,
// whatever its input. That must come through Stored, since each element is read once for each tap.
type ColumnFIR struct {
	// Taps has a filter for each column. All are of one length.
	Taps [][]float64
	// Memory and Horizon are as for a FIR, and count elements.
	Memory, Horizon int64
}

// Reach returns how many elements before an output its oldest input lies.
func (c ColumnFIR) Reach() int64 { return int64((len(c.Taps[0]) - 1) * len(c.Taps)) }

// table has a row of so many entries for each tap, and then one that marks the columns which are not all zero. A row goes
// round the columns, and has each so many times.
func (c ColumnFIR) table(entries, times int) kernel.Arg {
	depth := len(c.Taps[0])
	rows := make([]complex128, (depth+1)*entries)
	for i := range entries {
		for k, tap := range c.Taps[i/times%len(c.Taps)] {
			if rows[k*entries+i] = complex(tap, 0); tap != 0 {
				rows[depth*entries+i] = 1
			}
		}
	}
	return kernel.Table("taps", kernel.F32, rows)
}

func (c ColumnFIR) Form(at kernel.Site) kernel.Form {
	width, times, reach, horizon := len(c.Taps), 1, c.Reach(), c.Horizon
	entries := width
	if !at.Device.Wide {
		// A run may start at any column, and has a tap for each part of each sample.
		entries, times = 2*(width+columnRun-1), 2
	}
	filter := Call(kernels.File("column_fir"),
		kernel.Integer("depth", int64(len(c.Taps[0]))), kernel.Integer("horizon", horizon), c.table(entries, times))
	filter.Defines = kernel.Defines{"WIDTH": width, "ENTRIES": entries}
	footprint := func(_ int, out kernel.Span) kernel.Span {
		return kernel.Span{Lo: max(out.Lo-reach, horizon), Hi: out.Hi}
	}
	form := Indexed{Func: filter, Footprint: footprint, Retain: max(c.Memory-reach, 0)}.Form(at)
	if !at.Device.Wide {
		form.Inline, form.Files = nil, []kernel.File{kernels.File("vector"), kernels.File("column_fir_runs")}
		form.Defines["RUN"], form.Defines["VECTOR_LIMIT"] = columnRun, widestVector
		form.Tiling = &kernel.Tiling{Lanes: 1, Tile: 32 * columnRun}
		form.Effort = 1 + float64(len(c.Taps[0]))/4
	}
	return form
}

// Stored is y[n] = x[n], where x is kept in memory: nothing before it fuses with what follows.
type Stored struct{}

func (Stored) Form(kernel.Site) kernel.Form {
	return kernel.Form{Footprint: sameSpan, Inline: &kernel.Inline{Expr: "X0(n)", Reads: 1 << 10}}
}

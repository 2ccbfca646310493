package shape

import (
	"math/bits"

	"gocuda/engine/kernel"
)

// Scan is a linear recurrence, y[n] = f(x[n], state, taps), whose input and output have one type. The function
// steps the state in place. Many lanes solve it as a parallel scan.
type Scan struct {
	File  kernel.File
	State kernel.Type
	Tap   kernel.Type
	Taps  []complex128
	// Transition is the square matrix that steps the state when the input is zero.
	Transition [][]complex128
}

// Form implements kernel.Shape.
func (s Scan) Form(at kernel.Site) kernel.Form {
	order := int64(len(s.Transition))
	form := kernel.Form{
		Reach: sameSpan,
		Files: []kernel.File{s.File, kernels.File("scan_serial")},
		Defines: kernel.Defines{
			"ORDER": order, "TAPS": len(s.Taps), "State": s.State.Name, "Tap": s.Tap.Name, "STEP": s.File.Name,
		},
		Fields: kernel.Table("taps", s.Tap, s.Taps).Fields,
		Loop:   &kernel.Loop{Lanes: 1, Tile: 1 << 30, MaxGroups: 1, State: order * s.State.Size},
	}
	if at.Device.Wide {
		s.parallel(&form, at)
	}
	return form
}

// parallel lays the recurrence out for many lanes.
func (s Scan) parallel(form *kernel.Form, at kernel.Site) {
	// A chunk's length is odd, to spread the lanes' reads over the banks of shared memory.
	length, chunks, stateBytes := int64(15), int64(256), form.Loop.State
	for chunks*(stateBytes+length*at.Out.Size) > int64(at.Device.SharedBytes) {
		chunks /= 2
	}
	part := s.State.Part()
	step := realMatrix(s.Transition, s.State.Class == kernel.Complex)
	// The scan jumps over 1, 2, 4, ... chunks, and then over 1, 2, 4, ... tiles.
	levels := bits.Len64(uint64(chunks)) - 1
	jumps, largest := step.power(length).doublings(2*levels, part)

	// Large entries cancel each other, and what rounding leaves is then amplified once more. Twice the precision in
	// the jumps brings the error back to that of the serial recurrence.
	compensated := largest > map[kernel.Type]float64{kernel.F32: 4, kernel.F64: 1024}[part]

	form.Files[1] = kernels.File("scan_parallel")
	form.Fields = append(form.Fields, kernel.Table("jumps", part, jumps).Fields...)
	form.Defines["Part"], form.Defines["PARTS"] = part.Name, len(step)
	form.Defines["CHUNK"], form.Defines["CHUNKS"], form.Defines["LEVELS"] = length, chunks, levels
	form.Defines["FMA"] = map[kernel.Type]string{kernel.F32: "fmaf", kernel.F64: "fma"}[part]
	if compensated {
		form.Defines["COMPENSATED"] = 1
	}
	form.Loop = &kernel.Loop{
		Lanes: lanes(at.Device, chunks), Tile: chunks * length, MaxGroups: chunks,
		Passes: func(groups int) int { return min(groups, 2) },
		State:  stateBytes, Scratch: chunks * stateBytes,
	}
}

package shape

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"gocuda/engine/kernel"
)

const (
	// The scan in blocks takes orders up to this. Beyond it a state no longer fits a lane's registers.
	highestBlockOrder = 8
	// A job has at most 2^tileLevels tiles.
	tileLevels = 14
	// With a gain between these, and no wild sample, no sum overflows and no weight that matters underflows.
	leastGain, largestGain = 0x1p-24, 0x1p24
	// Rounding may outlast the response to an impulse by so many times, which leaves it at a millionth of that.
	largestLeak = 16
	// An output's rounding is that of its inputs times the summed magnitudes of the impulse response, which may be so large.
	// Beyond it, a pre-emphasis would bury its low frequencies, and an integrator drift.
	largestWeight = 8
)

// inBlocks lays a form out as scan_blocks.cu, if that suits the device and is accurate for the recurrence.
func (s Scan) inBlocks(form *kernel.Form, at kernel.Site) bool {
	suits := s.File.Name == s.TermsOf && s.Width <= 1 && s.Order <= highestBlockOrder && s.Tap.Class != kernel.Complex
	if !suits || !at.Device.Wide || !at.Device.Mail {
		return false
	}
	// A chunk's length is odd, to spread the lanes' reads over the banks of shared memory.
	chunks, chunk, resident := int64(256), int64(31), int64(4)
	if at.Out.Class == kernel.Complex {
		chunk = 15
	}
	order := int64(s.Order)
	// A larger state needs more registers.
	if order*at.Out.Size > 16 {
		resident = 2
	}
	// Beside the samples and their tree, the tables and the rest take less than this.
	rest := (order+1)<<10 + 512
	for chunks > 1 && (chunks*chunk+(chunks+chunks/32)*order)*at.Out.Size+rest > int64(at.Device.SharedBytes) {
		chunks /= 2
	}
	levels := bits.Len64(uint64(chunks)) - 1

	own, _ := s.system(1)
	normal, basis, inverse, stable := own.outputNormal()
	if !stable {
		return false
	}
	tables, accurate := normal.blockTables(chunk, levels+tileLevels)
	bases := slices.Concat(basis.entries(), inverse.entries())
	if !accurate || largestOf(bases) > 1<<60 {
		return false
	}

	form.Fields = append(form.Fields, fieldsOf(kernel.Table("tables", kernel.F32, tables), kernel.Table("basis", s.State.Part(), bases))...)
	s.addJumps(form, chunk, levels+tileLevels)
	// A box holds a normal state, a flag, and one of the recurrence's own states.
	words := order*(at.Out.Size+s.State.Size)/4 + 1
	maps.Copy(form.Defines, kernel.Defines{"CHUNK": chunk, "LEVELS": levels, "TILE_LEVELS": tileLevels, "MAILBOX": words, "RESIDENT": resident})
	form.Files = append(form.Files, kernels.File("mail"), kernels.File("scan_blocks"))
	form.Footprint, form.Effort = sameSpan, scanEffort
	form.Tiling = &kernel.Tiling{
		Lanes: lanes(at.Device, chunks), Tile: chunks * chunk, MaxGroups: 1 << tileLevels,
		State: order * s.State.Size, Mailbox: words * kernel.U64.Size, Copies: int(chunk) + 1,
	}
	return true
}

// blockTables returns the tables of scan_blocks.cu for a system in output-normal form, and whether single precision
// is enough for them.
func (m system) blockTables(chunk int64, levels int) (tables []complex128, accurate bool) {
	impulse, driven, rung := m.direct.entries(), m.drive, m.output
	var drive, ring []complex128
	for range chunk {
		drive, ring = slices.Concat(driven.entries(), drive), append(ring, rung.entries()...)
		impulse = append(impulse, rung.times(m.drive).entries()...)
		driven, rung = m.transition.times(driven), rung.times(m.transition)
	}
	gain := largestOf(slices.Concat(impulse, drive))
	accurate = gain == 0 || gain > leastGain && gain < largestGain

	// Rounding excites every mode. That must not outlast the true response, as it would where a zero all but cancels a pole.
	// Nor may a jump grow: in this basis a stable filter's never do.
	jump, struck := power(m.transition, chunk), m.drive.magnitudes()
	weight := ringing(impulse, []complex128{1})
	for level := range levels {
		entries, state := jump.entries(), jump.times(m.drive).entries()
		// The first of 2^level chunks stands for them all.
		weight += math.Ldexp(ringing(ring, state), level)
		leak, response := largestOf(jump.magnitudes().times(struck).entries()), largestOf(state)
		accurate = accurate && largestOf(entries) <= 1.001 && leak <= largestLeak*response+math.SmallestNonzeroFloat32*gain
		tables, jump = append(tables, entries...), jump.times(jump)
	}
	return slices.Concat(tables, drive, ring, impulse[:chunk]), accurate && weight <= largestWeight
}

// ringing returns the summed magnitudes of the outputs that a state gives, by a table with a row for each.
func ringing(rows, state []complex128) (sum float64) {
	for ; len(rows) > 0; rows = rows[len(state):] {
		var output complex128
		for k, value := range state {
			output += rows[k] * value
		}
		sum += math.Abs(real(output))
	}
	return sum
}

func largestOf(entries []complex128) (largest float64) {
	for _, entry := range entries {
		largest = max(largest, math.Abs(real(entry)))
	}
	return largest
}
